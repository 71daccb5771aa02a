package dev.smartid.hibernate.internal.model;

import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Locks the children and links of locked rows, including those newer than the snapshot.
 *
 * <p>On InnoDB, a locking search would also lock the gaps around its result, so that the children
 * and links of unrelated entities would wait. So the rows are locked by their primary keys. The
 * snapshot names most of them, and the history names those that were added since.
 */
public final class ComposedRows {
  /** A delete of more rows locks gaps without the library too, and a search is faster. */
  private static final int MAX_RANGES = 500;

  private ComposedRows() {}

  /** Locks and reads the children of some rows, live or trashed. */
  public static List<RowState> children(
      SmartModel model,
      SharedSessionContractImplementor session,
      Collection<RowRef> parents,
      RowLock lock) {
    List<RowRef> children =
        parents.stream().flatMap(row -> model.childrenOf(row).stream()).toList();
    return lock(
        model,
        session,
        lock,
        children.stream().allMatch(child -> child.type().declaration().hasHistory())
            ? children.stream().map(child -> IdRange.around(child.id())).toList()
            : List.of(),
        searchLock -> RowState.read(session, model.database(), children, searchLock),
        (rows, keyLock) -> RowState.read(session, model.database(), rows, keyLock));
  }

  /**
   * Locks and reads the links of one type from some rows, of any tenant, live or trashed.
   *
   * @param search finds them by their index
   */
  static List<RowState> links(
      SmartModel model,
      SharedSessionContractImplementor session,
      SmartType link,
      List<RowRef> sources,
      RowLock lock,
      Function<RowLock, List<RowState>> search) {
    return lock(
        model,
        session,
        lock,
        link.declaration().hasHistory()
            ? sources.stream().map(source -> IdRange.ofLinks(link.name(), source.id())).toList()
            : List.of(),
        search,
        (rows, keyLock) -> linksByKey(model, session, link, rows, keyLock));
  }

  /** Takes the ranges of the history that name the rows, or none if they have no history. */
  private static List<RowState> lock(
      SmartModel model,
      SharedSessionContractImplementor session,
      RowLock lock,
      List<IdRange> ranges,
      Function<RowLock, List<RowState>> search,
      BiFunction<List<RowRef>, RowLock, List<RowState>> byKey) {
    if (lock == RowLock.NONE
        || !model.database().readsLagBehindWrites()
        || ranges.isEmpty()
        || ranges.size() > MAX_RANGES) {
      return search.apply(lock);
    }
    // The rows come before their versions, as for those who edit them.
    List<RowRef> inSnapshot = search.apply(RowLock.NONE).stream().map(RowState::row).toList();
    List<RowState> locked = new ArrayList<>(byKey.apply(inSnapshot, lock));
    Set<SmartId> known = inSnapshot.stream().map(RowRef::id).collect(toSet());
    List<RowRef> newer =
        Placeholders.idsIn(session, model.database(), ranges).stream()
            .filter(id -> !known.contains(id))
            .flatMap(id -> model.rowOf(id).stream())
            .toList();
    locked.addAll(byKey.apply(newer, lock));
    return locked;
  }

  private static List<RowState> linksByKey(
      SmartModel model,
      SharedSessionContractImplementor session,
      SmartType link,
      List<RowRef> rows,
      RowLock lock) {
    List<RowState> found = new ArrayList<>();
    for (List<Object> keys : Sql.chunks(rows.stream().map(RowRef::key).toList())) {
      Sql where =
          new Sql(model.database().primaryKeyHint() + " where ")
              .add(link.key().in("", keys))
              .add(model.database().clause(lock));
      found.addAll(RowState.where(session, link, link.key(), where));
    }
    return found;
  }
}
