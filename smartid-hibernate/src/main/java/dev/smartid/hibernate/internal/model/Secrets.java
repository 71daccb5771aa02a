package dev.smartid.hibernate.internal.model;

import dev.smartid.SmartId;
import dev.smartid.annotations.IdempotencyKey;
import dev.smartid.annotations.Versioned;
import jakarta.persistence.Convert;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OneToOne;
import jakarta.persistence.Transient;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.math.BigInteger;
import java.time.ZoneId;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Collection;
import java.util.Currency;
import java.util.Date;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TimeZone;
import java.util.stream.Stream;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.annotations.TenantId;
import org.jspecify.annotations.Nullable;

/**
 * Finds the fields that look like secrets. Start-up requires a decision on whether to version each,
 * and a revert does not change them.
 */
public final class Secrets {
  private static final Set<Class<?>> BINARY =
      Set.of(byte[].class, Byte[].class, char[].class, Character[].class);
  private static final Set<Class<?>> WHOLE_NUMBERS =
      Set.of(
          short.class,
          Short.class,
          int.class,
          Integer.class,
          long.class,
          Long.class,
          BigInteger.class);
  private static final List<Class<?>> NEVER_SECRET =
      List.of(
          Boolean.class,
          Character.class,
          Number.class,
          Enum.class,
          TemporalAccessor.class,
          TemporalAmount.class,
          Date.class,
          Calendar.class,
          ZoneId.class,
          TimeZone.class,
          Locale.class,
          Currency.class,
          SmartId.class);

  private static final List<Class<? extends Annotation>> NEVER_SECRET_ROLES =
      List.of(
          ManyToOne.class,
          OneToOne.class,
          OneToMany.class,
          ManyToMany.class,
          TenantId.class,
          IdempotencyKey.class);

  private Secrets() {}

  /** Whether an attribute of an entity or embeddable can hold a secret and looks like one. */
  public static boolean looksSecret(Class<?> owner, String attribute) {
    return reason(owner, attribute).isPresent();
  }

  /** Why an attribute looks like a secret, worded to follow the attribute's name in a message. */
  public static Optional<String> reason(Class<?> owner, String attribute) {
    Versioned versioned = FieldAnnotations.find(owner, attribute, Versioned.class);
    if ((versioned != null && !versioned.secret())
        || NEVER_SECRET_ROLES.stream()
            .anyMatch(role -> FieldAnnotations.has(owner, attribute, role))) {
      return Optional.empty();
    }
    Class<?> type = valueClass(typeOf(owner, attribute));
    if (isNamedLikeSecret(attribute, type)) {
      return Optional.of("is named like a secret");
    }
    if (JsonVisibility.isHidden(owner, attribute)
        && holdsText(type)
        && convertedClasses(owner, attribute).allMatch(Secrets::holdsText)) {
      return Optional.of("is hidden from JSON like a secret");
    }
    return secretPart(owner, attribute, type)
        .map("holds '%s', which looks like a secret"::formatted);
  }

  /**
   * Finds a secret inside an attribute's value, unless the attribute itself looks like a secret.
   */
  private static Optional<String> secretPart(Class<?> owner, String attribute, Class<?> type) {
    List<String> hidden =
        FieldAnnotations.declarations(owner, attribute).flatMap(JsonVisibility::ignoredBy).toList();
    boolean oneColumn =
        FieldAnnotations.has(owner, attribute, JdbcTypeCode.class)
            || !(type.isAnnotationPresent(Embeddable.class)
                || FieldAnnotations.has(owner, attribute, Embedded.class));
    return fieldsWithin(type, new HashSet<>())
        .filter(
            field -> {
              Class<?> part = valueClass(field.getGenericType());
              return (oneColumn && isNamedLikeSecret(field.getName(), part))
                  || (hidden.contains(field.getName()) && holdsText(part));
            })
        .map(Field::getName)
        .findFirst();
  }

  private static boolean isNamedLikeSecret(String name, Class<?> type) {
    return WHOLE_NUMBERS.contains(type)
        ? SecretNames.fitsNumber(name)
        : SecretNames.fitsText(name) && holdsText(type);
  }

  /**
   * Whether a value is text or bytes, may be converted to them, or is an embeddable that contains
   * them.
   */
  private static boolean holdsText(Class<?> type) {
    if (type.isAnnotationPresent(Embeddable.class)) {
      return fieldsWithin(type, new HashSet<>())
          .map(field -> valueClass(field.getGenericType()))
          .anyMatch(part -> !part.isAnnotationPresent(Embeddable.class) && holdsText(part));
    }
    return !type.isPrimitive()
        && !type.isAnnotationPresent(Entity.class)
        && NEVER_SECRET.stream().noneMatch(never -> never.isAssignableFrom(type));
  }

  /** The column types of the converters that an attribute names. */
  private static Stream<Class<?>> convertedClasses(Class<?> owner, String attribute) {
    return Stream.ofNullable(FieldAnnotations.find(owner, attribute, Convert.class))
        .filter(convert -> convert.attributeName().isEmpty())
        .flatMap(convert -> Arrays.stream(convert.converter().getMethods()))
        .filter(method -> method.getName().equals("convertToDatabaseColumn") && !method.isBridge())
        .map(Method::getReturnType);
  }

  /** The stored fields of one of the application's value classes, at any depth. */
  private static Stream<Field> fieldsWithin(Class<?> type, Set<Class<?>> seen) {
    if (type.getName().startsWith("java.")
        || type.isEnum()
        || type.isAnnotationPresent(Entity.class)
        || !seen.add(type)) {
      return Stream.empty();
    }
    return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
        .flatMap(declaring -> Arrays.stream(declaring.getDeclaredFields()))
        .filter(field -> (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0)
        .filter(field -> !field.isSynthetic() && !field.isAnnotationPresent(Transient.class))
        .flatMap(
            field ->
                Stream.concat(
                    Stream.of(field), fieldsWithin(valueClass(field.getGenericType()), seen)));
  }

  private static @Nullable Type typeOf(Class<?> owner, String attribute) {
    return FieldAnnotations.declarations(owner, attribute)
        .map(
            member ->
                member instanceof Field field
                    ? field.getGenericType()
                    : ((Method) member).getGenericReturnType())
        .findFirst()
        .orElse(null);
  }

  /** The class of a value, or of the elements of a collection, map or array. */
  private static Class<?> valueClass(@Nullable Type type) {
    if (type instanceof ParameterizedType generic && generic.getRawType() instanceof Class<?> raw) {
      Type[] arguments = generic.getActualTypeArguments();
      return Collection.class.isAssignableFrom(raw) || Map.class.isAssignableFrom(raw)
          ? valueClass(arguments[arguments.length - 1])
          : raw;
    }
    if (type instanceof Class<?> plain) {
      return plain.isArray() && !BINARY.contains(plain)
          ? valueClass(plain.getComponentType())
          : plain;
    }
    return Object.class;
  }
}
