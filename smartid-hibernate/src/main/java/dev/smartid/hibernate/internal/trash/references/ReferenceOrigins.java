package dev.smartid.hibernate.internal.trash.references;

import dev.smartid.hibernate.internal.transactions.TransactionLocal;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Records when the application made the references that a session has not yet written. That decides
 * whether they may refer to trashed entities, and the flush could not tell.
 */
final class ReferenceOrigins implements TransactionLocal.Value {
  /** Made inside a {@code Trash.include} that has ended. */
  final ByOwner insideInclude = new ByOwner();

  /** Made before the {@code Trash.include} that is running. */
  final ByOwner beforeInclude = new ByOwner();

  /** Made by entities that were persisted after the session had removed the target. */
  final ByOwner afterRemove = new ByOwner();

  /** References, grouped by the referring instance. */
  static final class ByOwner {
    private final IdentityHashMap<Object, Set<Reference.Value>> values = new IdentityHashMap<>();

    void add(Object owner, Reference.Value value) {
      values.computeIfAbsent(owner, absent -> new HashSet<>()).add(value);
    }

    boolean contains(@Nullable Object owner, Reference.Value value) {
      return values.getOrDefault(owner, Set.of()).contains(value);
    }

    void clear() {
      values.clear();
    }
  }

  void clear() {
    insideInclude.clear();
    beforeInclude.clear();
    afterRemove.clear();
  }

  @Override
  public void afterCompletion(boolean successful, boolean delayed) {
    if (!successful) { // under manual flushing, changes outlive a commit
      clear();
    }
  }
}
