package dev.smartid.hibernate.internal.ids;

import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.model.ComposedIdPart;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.Instances;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.schema.PrimaryKeys;
import dev.smartid.hibernate.internal.transactions.TransactionLocal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * The inserts that a session has scheduled under keys of the application's choosing. Before the
 * first of them runs, a few selects check them all: which keys are taken, and that every child and
 * link has a live parent and target, which stay locked against deletes until the commit.
 */
public final class NewRows implements TransactionLocal.Value {
  private final SmartModel model;
  private final PrimaryKeys primaryKeys;
  private final Map<RowRef, Object> unchecked = new LinkedHashMap<>();
  private final Map<RowRef, List<RowRef>> linksBySource = new HashMap<>();
  private final Set<RowRef> absent = new HashSet<>();
  private final Set<RowRef> random = new HashSet<>();
  private final List<RowRef> presumedFree = new ArrayList<>();

  private Returning returning = new Returning(Set.of(), Map.of());

  /** The rows that an undo is inserting again, with the places of those that go to the trash. */
  public record Returning(Set<RowRef> rows, Map<RowRef, InTrash> inTrash) {}

  /**
   * Where a row is in the trash.
   *
   * @param root the entity whose removal took it
   */
  public record InTrash(long mark, SmartId root) {}

  public NewRows(SmartModel model, PrimaryKeys primaryKeys) {
    this.primaryKeys = primaryKeys;
    this.model = model;
  }

  /** Makes an id that no row and no version can have yet. */
  public SmartId randomId(SmartType type) {
    SmartId id = SmartId.random(type.name());
    random.add(type.row(id));
    return id;
  }

  /**
   * Runs work that inserts deleted rows again, and flushes them. The caller has checked and locked
   * their parents and targets, which may be in the trash.
   */
  public void whileReturning(Returning rows, Runnable work) {
    Returning outer = returning;
    returning = rows;
    try {
      work.run();
    } finally {
      returning = outer;
    }
  }

  /** Where an insert is to put its row. Null for a live one. */
  public @Nullable InTrash inTrash(RowRef row) {
    return returning.inTrash.get(row);
  }

  /** Refuses at once what the session knows to be wrong, and notes the rest for later. */
  public void scheduled(SharedSessionContractImplementor session, RowRef row, Object entity) {
    for (ComposedIdPart end : row.type().declaration().ends()) {
      RowRef other = model.endOf(row, end).orElseThrow();
      if (InstanceMarks.isKnownTrashed(other.instanceIn(session))
          && !returning.rows.contains(row)) {
        throw trashedEnd(row, end, other);
      }
      if (end == ComposedIdPart.PARENT && row.type().isLink()) {
        linksBySource.computeIfAbsent(other, source -> new ArrayList<>()).add(row);
      }
    }
    if (!random.contains(row)) {
      unchecked.put(row, entity);
    }
  }

  /** The links from a row that are scheduled, and so not in the database yet. */
  public List<RowRef> linksFrom(RowRef source) {
    return linksBySource.getOrDefault(source, List.of());
  }

  /** The caller has just looked for these rows, and found none, live or trashed. */
  public void knownAbsent(Collection<RowRef> rows) {
    absent.addAll(rows);
  }

  /** Whether the row's id came from {@link #randomId}. Each row is asked about once. */
  public boolean takeRandom(RowRef row) {
    return random.remove(row);
  }

  /**
   * Takes the only insert that is due out of the {@link #check}, but for its parent and target. The
   * primary key will object if its key is taken, and the returned check then does as that method
   * does.
   */
  public @Nullable Supplier<List<RowRef>> postpone(
      SharedSessionContractImplementor session, RowRef row) {
    if (unchecked.size() > 1
        || !unchecked.containsKey(row)
        || !primaryKeys.refusesTakenIds(session, row.type())) {
      return null;
    }
    unchecked.remove(row);
    linksBySource.clear();
    checkEndsOfNew(session, Set.of(row));
    return absent.remove(row) ? null : () -> takenAmong(model, session, Set.of(row));
  }

  /**
   * Checks every scheduled insert that is still due. Where a failed insert leaves the transaction
   * readable, a flush leaves the keys to the primary key, and then to {@link #explainFailure},
   * unless their type reuses keys.
   *
   * @return the inserts of such types whose key a row has, live or trashed
   */
  public List<RowRef> check(SharedSessionContractImplementor session) {
    if (unchecked.isEmpty()) {
      return List.of();
    }
    unchecked.values().removeIf(entity -> !Instances.isStillIn(session, entity));
    Set<RowRef> rows = new LinkedHashSet<>(unchecked.keySet());
    unchecked.clear();
    linksBySource.clear();
    checkEndsOfNew(session, rows);
    if (!absent.isEmpty()) {
      rows.removeIf(absent::remove);
    }
    if (!model.database().abortsOnError() && session.getPersistenceContextInternal().isFlushing()) {
      rows.removeIf(
          row ->
              !row.type().reusesKeys()
                  && primaryKeys.refusesTakenIds(session, row.type())
                  && presumedFree.add(row));
    }
    return takenAmong(model, session, rows);
  }

  /** A flush has broken a constraint. This says so if one of its new keys is in the trash. */
  public void explainFailure(SharedSessionContractImplementor session) {
    takenAmong(model, session, presumedFree);
  }

  /** A flush has run its inserts. */
  public void flushed() {
    presumedFree.clear();
  }

  /**
   * The rows that exist, live or trashed, among some whose type reuses keys.
   *
   * @throws TrashedException if a row of another type is in the trash
   */
  public static List<RowRef> takenAmong(
      SmartModel model, SharedSessionContractImplementor session, Collection<RowRef> rows) {
    Set<RowRef> due = new LinkedHashSet<>(rows);

    List<RowRef> taken = new ArrayList<>();
    for (RowState existing : RowState.read(session, model.database(), due, RowLock.NONE)) {
      // A key that only its collation makes the same spells another id.
      if (existing.row().type().reusesKeys() && due.contains(existing.row())) {
        taken.add(existing.row());
      } else if (existing.isTrashed()) {
        throw Refusals.trashedId(existing.row());
      }
    }
    return taken;
  }

  private void checkEndsOfNew(SharedSessionContractImplementor session, Set<RowRef> rows) {
    checkEnds(model, session, rows.stream().filter(row -> !returning.rows.contains(row)).toList());
  }

  /** Locks the parents and targets of composed rows, and refuses a missing or trashed one. */
  public static void checkEnds(
      SmartModel model, SharedSessionContractImplementor session, Collection<RowRef> rows) {
    Map<RowRef, Map.Entry<RowRef, ComposedIdPart>> neededBy = new LinkedHashMap<>();
    for (RowRef row : rows) {
      for (ComposedIdPart end : row.type().declaration().ends()) {
        model
            .endOf(row, end)
            .filter(other -> !isScheduled(session, other))
            .ifPresent(other -> neededBy.put(other, Map.entry(row, end)));
      }
    }
    if (neededBy.isEmpty()) {
      return;
    }
    for (RowState other :
        RowState.read(session, model.database(), neededBy.keySet(), RowLock.SHARE)) {
      Map.Entry<RowRef, ComposedIdPart> need = neededBy.remove(other.row());
      if (need != null && other.isTrashed()) {
        throw trashedEnd(need.getKey(), need.getValue(), other.row());
      }
    }
    neededBy.forEach(
        (other, need) -> {
          throw Refusals.unknownEnd(need.getKey(), need.getValue(), other);
        });
  }

  /**
   * Refuses at once a composed row whose parent or target is missing, hidden or trashed, which
   * leaves the transaction usable. Returns whether they are in the database already.
   */
  public static boolean loadEnds(
      SmartModel model,
      SharedSessionContractImplementor session,
      RowRef row,
      Predicate<RowRef> hidden) {
    boolean stored = true;
    for (ComposedIdPart end : row.type().declaration().ends()) {
      RowRef other = model.endOf(row, end).orElseThrow();
      Object entity = other.load(session);
      if (entity == null || hidden.test(other)) {
        throw Refusals.unknownEnd(row, end, other);
      }
      if (InstanceMarks.isTrashed(model, session, entity)) {
        throw trashedEnd(row, end, other);
      }
      stored &= !isScheduled(session, other);
    }
    return stored;
  }

  private static TrashedException trashedEnd(RowRef row, ComposedIdPart end, RowRef other) {
    return new TrashedException(
        other.id(),
        "%s needs its %s %s, which is in the trash. Restore that first."
            .formatted(row, end, other));
  }

  private static boolean isScheduled(SharedSessionContractImplementor session, RowRef row) {
    EntityEntry entry = row.entryIn(session);
    return entry != null && !entry.isExistsInDatabase();
  }

  @Override
  public void afterCompletion(boolean successful, boolean delayed) {
    random.clear();
    absent.clear();
    presumedFree.clear();
    if (!successful) { // under manual flushing, scheduled inserts outlive a commit
      unchecked.clear();
      linksBySource.clear();
    }
  }
}
