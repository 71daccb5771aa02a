package dev.smartid.hibernate.internal.idempotency;

import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.IdempotentId;
import dev.smartid.hibernate.internal.model.FieldAnnotations;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.MapsId;
import jakarta.persistence.Version;
import java.lang.annotation.Annotation;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Date;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.hibernate.annotations.Formula;
import org.hibernate.annotations.IdGeneratorType;
import org.hibernate.annotations.ValueGenerationType;
import org.jspecify.annotations.Nullable;

/** What a field's declaration says about whether a retry would repeat its value. */
public final class RetryFields {
  private static final String SPRING_DATA = "org.springframework.data.annotation.";
  private static final Set<String> GENERATING =
      Set.of(
          Version.class.getName(),
          GeneratedValue.class.getName(),
          Formula.class.getName(),
          GeneratedSmartId.class.getName(),
          ComposedId.class.getName(),
          IdempotentId.class.getName(),
          SPRING_DATA + "CreatedBy",
          SPRING_DATA + "CreatedDate",
          SPRING_DATA + "LastModifiedBy",
          SPRING_DATA + "LastModifiedDate");
  private static final Pattern AUDIT_NAME =
      Pattern.compile(
          "(date|time)?(last)?(created?|creation|updated?|modified|modification|inserted)(at|on|date|time|timestamp)?",
          Pattern.CASE_INSENSITIVE);
  private static final List<Class<?>> TIMES =
      List.of(Temporal.class, Date.class, Calendar.class, Long.class, long.class);

  /** A default this near to the present may be read from a clock. */
  private static final Duration NEAR = Duration.ofDays(400);

  /** Enough new instances that a random default among few values all but surely differs. */
  private static final int SAMPLES = 16;

  private RetryFields() {}

  /** Whether an annotation says that a field is filled for the caller. */
  public static boolean isGenerated(Class<?> owner, String attribute) {
    return FieldAnnotations.declarations(owner, attribute)
        .flatMap(member -> Arrays.stream(member.getAnnotations()))
        .map(Annotation::annotationType)
        .anyMatch(
            annotation ->
                GENERATING.contains(annotation.getName())
                    || annotation.isAnnotationPresent(ValueGenerationType.class)
                    || annotation.isAnnotationPresent(IdGeneratorType.class));
  }

  /** Whether {@code @MapsId} copies an entity's id, or a part of it, from an association. */
  static boolean hasCopiedId(Class<?> entity, String part) {
    return Stream.<Class<?>>iterate(entity, Objects::nonNull, Class::getSuperclass)
        .flatMap(
            type ->
                Stream.<AnnotatedElement>concat(
                    Arrays.stream(type.getDeclaredFields()),
                    Arrays.stream(type.getDeclaredMethods())))
        .map(member -> member.getAnnotation(MapsId.class))
        .anyMatch(mapsId -> mapsId != null && mapsId.value().equals(part));
  }

  /** Why a basic field looks as if each call filled it anew, as the predicate of a sentence. */
  public static Optional<String> whyItMayVary(Class<?> owner, String attribute, Class<?> type) {
    if (TIMES.stream().anyMatch(time -> time.isAssignableFrom(type))
        && AUDIT_NAME.matcher(attribute.replace("_", "")).matches()) {
      return Optional.of("is named like a time of creation or change");
    }
    List<Object> defaults = defaultsOf(owner, attribute);
    Instant time = defaults.isEmpty() ? null : instantOf(defaults.get(0));
    if (time != null && Duration.between(time, Instant.now()).abs().compareTo(NEAR) < 0) {
      return Optional.of("has a default near the present time");
    }
    return defaults.stream().map(ValueText::of).distinct().count() > 1
        ? Optional.of("has another default in each instance")
        : Optional.empty();
  }

  /** What new instances hold in a field, where that is not null. */
  private static List<Object> defaultsOf(Class<?> owner, String attribute) {
    List<Object> values = new ArrayList<>();
    try {
      AnnotatedElement member =
          FieldAnnotations.declarations(owner, attribute).findFirst().orElseThrow();
      Constructor<?> constructor = owner.getDeclaredConstructor();
      constructor.setAccessible(true);
      ((AccessibleObject) member).setAccessible(true);
      for (int i = 0; i < SAMPLES; i++) {
        Object instance = constructor.newInstance();
        Object value =
            member instanceof Field field
                ? field.get(instance)
                : ((Method) member).invoke(instance);
        if (value == null) {
          return List.of();
        }
        values.add(value);
      }
      return values;
    } catch (ReflectiveOperationException | RuntimeException e) {
      return List.of(); // a record, or a getter that needs other fields
    }
  }

  @SuppressWarnings("JavaUtilDate") // the application's field has that type
  private static @Nullable Instant instantOf(Object value) {
    if (value instanceof Date date) {
      return Instant.ofEpochMilli(date.getTime());
    }
    if (value instanceof Long millis) {
      return Instant.ofEpochMilli(millis);
    }
    if (value instanceof LocalDateTime local) {
      return local.toInstant(ZoneOffset.UTC);
    }
    return value instanceof TemporalAccessor time && time.isSupported(ChronoField.INSTANT_SECONDS)
        ? Instant.from(time)
        : null;
  }
}
