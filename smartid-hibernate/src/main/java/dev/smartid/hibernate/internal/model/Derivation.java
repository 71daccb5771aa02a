package dev.smartid.hibernate.internal.model;

import dev.smartid.annotations.IdempotencyKey;
import dev.smartid.annotations.IdempotentId;
import java.util.List;
import org.hibernate.mapping.Property;
import org.hibernate.mapping.RootClass;
import org.jspecify.annotations.Nullable;

/**
 * What {@code @IdempotentId} or {@code @IdempotencyKey} says.
 *
 * @param keyField the field that holds the key, or null if the id does
 */
public record Derivation(List<String> fields, List<String> ignored, @Nullable String keyField) {
  /** The table with a row for each derived key. */
  public static final String TABLE = "smartid_once";

  static @Nullable Derivation of(RootClass root, @Nullable IdempotentId onId) {
    if (onId != null) {
      return new Derivation(List.of(onId.value()), List.of(onId.ignore()), null);
    }
    for (Property property : root.getProperties()) {
      IdempotencyKey key =
          FieldAnnotations.find(root.getMappedClass(), property.getName(), IdempotencyKey.class);
      if (key != null) {
        return new Derivation(List.of(key.value()), List.of(key.ignore()), property.getName());
      }
    }
    return null;
  }

  /** Whether an attribute must never change. */
  public boolean fixes(String attribute) {
    return fields.contains(attribute) || attribute.equals(keyField);
  }
}
