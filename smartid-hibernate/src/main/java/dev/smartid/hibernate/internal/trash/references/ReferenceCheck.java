package dev.smartid.hibernate.internal.trash.references;

import dev.smartid.TrashedException;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.orm.CommitDetector;
import dev.smartid.hibernate.internal.transactions.TransactionLocal;
import dev.smartid.hibernate.internal.transactions.WritePaths;
import dev.smartid.hibernate.internal.trash.RemovalNote;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.hibernate.engine.spi.CollectionKey;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * The new references that one transaction has written, until their targets have been looked up.
 * That happens at the end of each flush, after the writes, so that the foreign keys have taken
 * their locks and the check need not wait for anything else.
 */
final class ReferenceCheck implements TransactionLocal.Value {
  /** How many targets to remember at most, for writes that no flush ends. */
  private static final int LIMIT = 10_000;

  private final SmartModel model;
  private final SharedSessionContractImplementor session;
  private final NewReferences.UnguardedTargets unguarded;

  /** The referring field's name, by the value that it has written. */
  private final Map<ReferenceTarget, Map<Object, String>> unchecked = new LinkedHashMap<>();

  /** The targets that were live when they were read, but have not been locked yet. */
  private final Map<ReferenceTarget, Map<Object, String>> unlocked = new LinkedHashMap<>();

  /** The rows that this transaction has inserted or locked, which nobody else can trash. */
  private final Set<Known> live = new LinkedHashSet<>();

  /** What the rows of collections referred to when Hibernate began to write them. */
  final Map<CollectionKey, Set<Reference.Value>> existing = new HashMap<>();

  private int waiting;

  /**
   * Identifies a live row by its value in some unique columns, which are empty for the primary key.
   */
  private record Known(SmartType type, List<String> columns, Object value) {
    static Known of(ReferenceTarget target, Object value) {
      return new Known(target.type(), target.isKey() ? List.of() : target.columns().names(), value);
    }
  }

  ReferenceCheck(
      SmartModel model,
      SharedSessionContractImplementor session,
      NewReferences.UnguardedTargets unguarded) {
    this.model = model;
    this.session = session;
    this.unguarded = unguarded;
  }

  /** A new reference has been written. */
  void require(Reference.Value written) {
    ReferenceTarget target = written.reference().target();
    if (!live.contains(Known.of(target, written.value()))
        && valuesOf(unchecked, target).putIfAbsent(written.value(), written.reference().name())
            == null) {
      waiting++;
    }
  }

  /** A new reference has been written that is allowed to have a trashed target. */
  void allow(Reference.Value written) {
    leaveUnguarded(written.reference().target(), List.of(written.value()), false);
  }

  /** The transaction has inserted this row, or has locked it and found it live. */
  void knownLive(RowRef row) {
    remember(new Known(row.type(), List.of(), row.key()));
  }

  void knownLive(ReferenceTarget target, Object value) {
    remember(Known.of(target, value));
  }

  /** A write has ended. This checks its references if no flush or commit will. */
  void wrote() {
    if (!session.isTransactionInProgress()
        || (waiting >= LIMIT && !session.getPersistenceContextInternal().isFlushing())) {
      check(type -> true, true);
    }
  }

  /** Checks the references of a bulk statement at once, so that the statement itself fails. */
  void statementRan() {
    check(type -> true, false);
  }

  void flushed() {
    check(type -> true, CommitDetector.isFlushing(session));
    existing.clear();
  }

  /** Checks the references made so far, before a soft delete makes their targets look trashed. */
  void beforeTrashing(Set<SmartType> types) {
    check(types::contains, true);
    live.removeIf(known -> types.contains(known.type));
  }

  @Override
  public void handOver() {
    beforeCompletion();
    live.clear(); // the other session may trash them
  }

  @Override
  public void beforeCompletion() {
    check(type -> true, true);
  }

  @Override
  public void afterCompletion(boolean successful, boolean delayed) {
    unchecked.clear();
    unlocked.clear();
    live.clear();
    existing.clear();
    waiting = 0;
  }

  /** Looks up the targets. The argument says whether this is the last chance to lock them. */
  private void check(Predicate<SmartType> types, boolean last) {
    if (unchecked.isEmpty() && (unlocked.isEmpty() || !last)) {
      return;
    }
    List<ReferenceTarget> targets =
        Stream.concat(unchecked.keySet().stream(), unlocked.keySet().stream())
            .distinct()
            .filter(target -> types.test(target.type()))
            .sorted(
                Comparator.comparing(
                    target -> target.type().name())) // all transactions lock in the same order
            .toList();
    WritePaths.allOrNothing(
        session,
        () -> {
          for (ReferenceTarget target : targets) {
            Map<Object, String> values = take(unchecked, target);
            if (last) {
              values.putAll(take(unlocked, target));
            }
            check(target, values, last);
          }
          return targets;
        });
    waiting =
        Stream.concat(unchecked.values().stream(), unlocked.values().stream())
            .mapToInt(Map::size)
            .sum();
  }

  private void check(ReferenceTarget target, Map<Object, String> names, boolean last) {
    names.keySet().removeIf(value -> live.contains(Known.of(target, value)));
    if (names.isEmpty()) {
      return;
    }
    boolean again = target.lock().againAtCommit();
    RowLock lock = again && last ? RowLock.SHARE : target.lock().afterWrite();
    List<ReferenceTarget.Found> found =
        target.read(session, model.database(), names.keySet(), lock);
    for (ReferenceTarget.Found trashed : ReferenceTarget.trashedAmong(found)) {
      // A removal runs ahead of its flush's inserts if one of them may take its unique value.
      if (RemovalNote.of(trashed.row().entryIn(session)) == null) {
        throw refusal(
            trashed.row(), names.getOrDefault(trashed.value(), names.values().iterator().next()));
      }
      names.remove(trashed.value());
    }
    if (again && !last) {
      valuesOf(unlocked, target).putAll(names);
      return;
    }
    // Not remembered as live: a rollback to a savepoint can undo a restore, and release the lock.
    found.forEach(one -> names.remove(one.value()));
    leaveUnguarded(target, names.keySet(), true);
  }

  static TrashedException refusal(RowRef target, String field) {
    return new TrashedException(
        target.id(),
        "%s is in the trash, so %s cannot get a new reference to it. Restore it first, or make the reference inside trash().include."
            .formatted(target, field));
  }

  private void leaveUnguarded(ReferenceTarget target, Collection<Object> values, boolean missing) {
    if (!values.isEmpty() && target.isRowKey()) {
      unguarded.referred(session, values.stream().map(target.type()::row).toList(), missing);
    }
  }

  /** Remembers a live row. Forgetting one only costs a look-up. */
  private void remember(Known known) {
    live.add(known);
    int room = LIMIT + session.getPersistenceContextInternal().getNumberOfManagedEntities();
    for (Iterator<Known> oldest = live.iterator(); live.size() > room; oldest.remove()) {
      oldest.next();
    }
  }

  private static Map<Object, String> valuesOf(
      Map<ReferenceTarget, Map<Object, String>> targets, ReferenceTarget target) {
    return targets.computeIfAbsent(target, absent -> new LinkedHashMap<>());
  }

  private static Map<Object, String> take(
      Map<ReferenceTarget, Map<Object, String>> targets, ReferenceTarget target) {
    return Objects.requireNonNullElseGet(targets.remove(target), LinkedHashMap::new);
  }
}
