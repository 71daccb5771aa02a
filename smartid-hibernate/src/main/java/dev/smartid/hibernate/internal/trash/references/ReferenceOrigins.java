package dev.smartid.hibernate.internal.trash.references;

import dev.smartid.hibernate.internal.transactions.TransactionLocal;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * When the application made the references that a session has yet to write. The flush cannot tell,
 * and it decides whether they may lead into the trash.
 */
final class ReferenceOrigins implements TransactionLocal.Value {
  /** Made inside a {@code Trash.include} that has ended. */
  final ByOwner insideInclude = new ByOwner();

  /** Made before the {@code Trash.include} that is running. */
  final ByOwner beforeInclude = new ByOwner();

  /** Of entities that were persisted when the session had already removed the target. */
  final ByOwner afterRemove = new ByOwner();

  /** References, by the instance that holds them. */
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
