package dev.smartid.hibernate.internal.model;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads what an application keeps out of its JSON. Annotations of Jackson and JSON-B are matched by
 * name, so that neither library is needed.
 */
final class JsonVisibility {
  private JsonVisibility() {}

  /** Whether an attribute is left out when its owner is written as JSON. */
  static boolean isHidden(Class<?> owner, String attribute) {
    return FieldAnnotations.declarations(owner, attribute)
            .flatMap(JsonVisibility::annotationsOf)
            .anyMatch(JsonVisibility::hides)
        || Stream.<Class<?>>iterate(owner, Objects::nonNull, Class::getSuperclass)
            .flatMap(JsonVisibility::ignoredBy)
            .anyMatch(attribute::equals);
  }

  /** The properties that {@code @JsonIgnoreProperties} on a class or an attribute leaves out. */
  static Stream<String> ignoredBy(AnnotatedElement element) {
    return annotationsOf(element)
        .filter(annotation -> nameOf(annotation).equals("JsonIgnoreProperties"))
        .filter(annotation -> !Objects.equals(element(annotation, "allowGetters"), true))
        .flatMap(
            annotation ->
                element(annotation, "value") instanceof String[] names
                    ? Arrays.stream(names)
                    : Stream.empty());
  }

  private static boolean hides(Annotation annotation) {
    return switch (nameOf(annotation)) {
      case "JsonIgnore" -> !Objects.equals(element(annotation, "value"), false);
      case "JsonProperty" ->
          element(annotation, "access") instanceof Enum<?> access
              && access.name().equals("WRITE_ONLY");
      case "JsonbTransient" -> true;
      default -> false;
    };
  }

  /**
   * The annotations of an element, including those bundled by {@code @JacksonAnnotationsInside}.
   */
  private static Stream<Annotation> annotationsOf(AnnotatedElement element) {
    return Arrays.stream(element.getAnnotations())
        .flatMap(
            annotation -> {
              List<Annotation> inside = List.of(annotation.annotationType().getAnnotations());
              return inside.stream().anyMatch(it -> nameOf(it).equals("JacksonAnnotationsInside"))
                  ? inside.stream()
                  : Stream.of(annotation);
            });
  }

  private static String nameOf(Annotation annotation) {
    return annotation.annotationType().getSimpleName();
  }

  /** The value of an annotation's element, or null if it has no such element. */
  private static @Nullable Object element(Annotation annotation, String name) {
    try {
      return annotation.annotationType().getMethod(name).invoke(annotation);
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }
}
