package dev.smartid.hibernate.internal.model;

import dev.smartid.InvalidSmartIdException;
import dev.smartid.SmartId;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.type.BasicPluralType;
import org.hibernate.type.CustomType;
import org.jspecify.annotations.Nullable;

/** Finds ids in values that are more than an id column: arrays, JSON and converted values. */
public final class IdValues {
  private static final Pattern ID =
      Pattern.compile("(?<![A-Za-z0-9])[A-Za-z][A-Za-z0-9]*+@[A-Za-z0-9._~@-]++");

  private IdValues() {}

  /** Whether the field behind a column is a {@link SmartId}, or of a type that has one inside. */
  public static boolean canBeIn(JdbcMapping column) {
    return canBeIn(column.getMappedJavaType().getJavaType(), new HashSet<>())
        || (column instanceof BasicPluralType<?, ?> array && canBeIn(array.getElementType()));
  }

  /** Whether the column's own text may not show its ids. */
  public static boolean needsDecoding(JdbcMapping column) {
    return column.getValueConverter() != null
        || column instanceof BasicPluralType<?, ?>
        || column instanceof CustomType<?>;
  }

  /** Hands over everything in a value's text that reads as an id. */
  public static void forEachIn(@Nullable Object value, Consumer<SmartId> found) {
    Matcher matcher = ID.matcher(Arrays.deepToString(new @Nullable Object[] {value}));
    while (matcher.find()) {
      parsed(matcher.group()).ifPresent(found);
    }
  }

  private static Optional<SmartId> parsed(String text) {
    try {
      return Optional.of(SmartId.parse(text));
    } catch (InvalidSmartIdException other) {
      return Optional.empty();
    }
  }

  private static boolean canBeIn(Type type, Set<Type> seen) {
    return type == SmartId.class
        || (seen.add(type) && partsOf(type).anyMatch(part -> canBeIn(part, seen)));
  }

  private static Stream<Type> partsOf(Type type) {
    if (type instanceof ParameterizedType generic) {
      return Stream.concat(
          Stream.of(generic.getRawType()), Stream.of(generic.getActualTypeArguments()));
    }
    if (type instanceof WildcardType wildcard) {
      return Stream.of(wildcard.getUpperBounds());
    }
    if (type instanceof GenericArrayType array) {
      return Stream.of(array.getGenericComponentType());
    }
    if (!(type instanceof Class<?> plain)
        || plain.isEnum()
        || plain.getName().startsWith("java.")) {
      return Stream.empty();
    }
    return Stream.concat(
        Stream.<@Nullable Type>of(plain.getComponentType(), plain.getGenericSuperclass())
            .filter(Objects::nonNull),
        Stream.of(plain.getDeclaredFields())
            .filter(field -> !Modifier.isStatic(field.getModifiers()))
            .map(Field::getGenericType));
  }
}
