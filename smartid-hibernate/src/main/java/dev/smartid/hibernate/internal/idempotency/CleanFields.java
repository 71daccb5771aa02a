package dev.smartid.hibernate.internal.idempotency;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.transactions.TransactionLocal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.List;
import org.hibernate.SessionEventListener;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * Keeps Hibernate from writing a field whose new value would be stored as its old one.
 *
 * <p>As a rule it is enough to put a copy of the value into the loaded state, as an update would. A
 * value without {@code equals} differs from every copy, so the loaded state gets the value itself.
 * That lasts only for the time of each flush, or a later change inside the value would be missed.
 */
@SuppressWarnings("serial") // its state is transient
final class CleanFields implements SessionEventListener, TransactionLocal.Value {
  private static final TransactionLocal<CleanFields> OF_SESSION =
      new TransactionLocal<>(session -> new CleanFields((SessionImplementor) session));

  private final transient SessionImplementor session;

  /** For each entity, the positions of the fields that differ from their copies. */
  private final transient IdentityHashMap<Object, BitSet> withoutEquals = new IdentityHashMap<>();

  private final transient List<Runnable> afterFlush = new ArrayList<>();
  private boolean listening;

  private CleanFields(SessionImplementor session) {
    this.session = session;
  }

  static CleanFields of(SessionImplementor session) {
    return OF_SESSION.get(session);
  }

  /** Marks a field that Hibernate finds dirty as clean, if it can, and returns whether it has. */
  boolean markIfAlike(Object entity, EntityEntry entry, int position, @Nullable Object value) {
    Type type = entry.getPersister().getPropertyTypes()[position];
    // A mutable value that Hibernate cannot copy is always dirty, and its old state unknown.
    if (!isAlike(entry, position, value) || type.isDirty(value, value, session)) {
      return false;
    }
    Object copy = type.deepCopy(value, session.getFactory());
    @Nullable Object[] loaded = requireNonNull(entry.getLoadedState());
    loaded[position] = copy;
    if (type.isDirty(copy, value, session)) {
      withoutEquals.computeIfAbsent(entity, absent -> new BitSet()).set(position);
      if (!listening) {
        listening = true;
        session.addEventListeners(this);
      }
    }
    return true;
  }

  private boolean isAlike(EntityEntry entry, int position, @Nullable Object value) {
    return StoredValues.of(session)
        .alike(
            entry.getPersister().getAttributeMapping(position),
            requireNonNull(entry.getLoadedState())[position],
            value);
  }

  @Override
  public void flushStart() {
    withoutEquals.keySet().removeIf(entity -> entryOf(entity) == null);
    withoutEquals.forEach(
        (entity, positions) -> positions.stream().forEach(position -> share(entity, position)));
  }

  private void share(Object entity, int position) {
    EntityEntry entry = requireNonNull(entryOf(entity));
    Object value = entry.getPersister().getValue(entity, position);
    @Nullable Object[] loaded = entry.getLoadedState();
    if (loaded != null && isAlike(entry, position, value)) {
      Object copy = loaded[position];
      loaded[position] = value;
      afterFlush.add(() -> loaded[position] = copy);
    }
  }

  private @Nullable EntityEntry entryOf(Object entity) {
    return session.getPersistenceContextInternal().getEntry(entity);
  }

  @Override
  public void flushEnd(int entities, int collections) {
    while (!afterFlush.isEmpty()) {
      afterFlush.remove(afterFlush.size() - 1).run();
    }
  }

  @Override
  public void partialFlushStart() {
    flushStart();
  }

  @Override
  public void partialFlushEnd(int entities, int collections) {
    flushEnd(entities, collections);
  }

  @Override
  public void afterCompletion(boolean successful, boolean delayed) {
    flushEnd(0, 0);
    withoutEquals.clear();
  }
}
