package dev.smartid.hibernate.internal.model;

import dev.smartid.annotations.IdempotencyKey;
import dev.smartid.annotations.IdempotentId;
import java.util.List;
import org.hibernate.mapping.Property;
import org.hibernate.mapping.RootClass;
import org.jspecify.annotations.Nullable;

/**
 * The settings of {@code @IdempotentId} or {@code @IdempotencyKey}.
 *
 * @param keyField the field that stores the derived key, or null if the id does
 */
public record Derivation(
    List<String> fields, List<String> ignored, List<String> compared, @Nullable String keyField) {
  /** The table with a row for each derived key. */
  public static final String TABLE = "smartid_once";

  static @Nullable Derivation of(RootClass root, @Nullable IdempotentId onId) {
    if (onId != null) {
      return new Derivation(
          List.of(onId.value()), List.of(onId.ignore()), List.of(onId.compare()), null);
    }
    for (Property property : root.getProperties()) {
      IdempotencyKey key =
          FieldAnnotations.find(root.getMappedClass(), property.getName(), IdempotencyKey.class);
      if (key != null) {
        return new Derivation(
            List.of(key.value()),
            List.of(key.ignore()),
            List.of(key.compare()),
            property.getName());
      }
    }
    return null;
  }

  /** Whether an attribute must never change, as the derived key depends on it. */
  public boolean fixes(String attribute) {
    return fields.contains(attribute) || attribute.equals(keyField);
  }

  /** Whether {@code ignore} lists a path, or a field that contains it. */
  public boolean ignores(String path) {
    return includes(ignored, path);
  }

  /** Whether {@code compare} lists a path, or a field that contains it. */
  public boolean compares(String path) {
    return includes(compared, path);
  }

  private static boolean includes(List<String> listed, String path) {
    return listed.stream().anyMatch(field -> path.equals(field) || path.startsWith(field + "."));
  }
}
