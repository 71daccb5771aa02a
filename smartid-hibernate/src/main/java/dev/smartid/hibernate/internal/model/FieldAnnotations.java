package dev.smartid.hibernate.internal.model;

import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/**
 * Finds an annotation of a persistent attribute, on its field or its getter, whichever is mapped.
 */
public final class FieldAnnotations {
  private FieldAnnotations() {}

  public static <A extends Annotation> @Nullable A find(
      @Nullable Class<?> owner, String attribute, Class<A> annotation) {
    for (Class<?> type = owner; type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (field.getName().equals(attribute) && field.isAnnotationPresent(annotation)) {
          return field.getAnnotation(annotation);
        }
      }
      for (Method method : type.getDeclaredMethods()) {
        if (method.isAnnotationPresent(annotation) && isGetter(method, attribute)) {
          return method.getAnnotation(annotation);
        }
      }
    }
    return null;
  }

  public static boolean has(
      @Nullable Class<?> owner, String attribute, Class<? extends Annotation> annotation) {
    return find(owner, attribute, annotation) != null;
  }

  public static boolean isGetter(Method method, String attribute) {
    String name = method.getName();
    return method.getParameterCount() == 0
        && (name.equalsIgnoreCase("get" + attribute) || name.equalsIgnoreCase("is" + attribute));
  }
}
