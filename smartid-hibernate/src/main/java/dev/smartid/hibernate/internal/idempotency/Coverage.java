package dev.smartid.hibernate.internal.idempotency;

import dev.smartid.hibernate.internal.model.Derivation;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What goes into the digest of a field, of all that lies inside it. */
interface Coverage {
  /**
   * Whether the value at a path counts.
   *
   * @param field null for the class of an entity that is created along
   */
  boolean includes(String path, ComparedFields.@Nullable Field field);

  /** Whether it includes user types, sealed values inside a field, and distant new entities. */
  default boolean isComplete() {
    return true;
  }

  /** For a first call: all that no annotation exempts. The paths are added to a set. */
  static Coverage recording(Derivation derivation, Set<String> paths) {
    return (path, field) -> {
      boolean included =
          !derivation.ignores(path)
              && (field == null || field.kind() != ComparedFields.Kind.NOT_VERSIONED);
      if (included) {
        paths.add(path);
      }
      return included;
    };
  }

  /** For a retry: what the first call covered. */
  static Coverage listed(Set<String> paths) {
    return (path, field) -> paths.contains(path);
  }
}
