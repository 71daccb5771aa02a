package dev.smartid.hibernate.internal.history.write;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.HistoryTable;
import dev.smartid.hibernate.internal.history.store.JoinedVersion;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.model.Placeholders;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.model.Tenants;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Locks rows, and reads them with their last versions. The lock is what keeps version numbers free
 * of gaps and duplicates. It writes nothing to a row, and so fires no trigger.
 *
 * <p>On MariaDB a locking read shows a row as it is, but the history is read from the transaction's
 * snapshot, as a locking search of it would lock gaps and deadlock with the writers of neighbouring
 * ids. So a last version may have successors, until {@link #confirm} has ruled that out.
 */
final class LockedRows {
  private final HistoryServices history;
  private final SharedSessionContractImplementor session;
  private final Database database;
  private final LargeCollections large;

  /**
   * The types with versions that the snapshot lacks, so that it may also lack rows of their
   * collections and secondary tables.
   */
  private final Set<SmartType> newerThanSnapshot = new HashSet<>();

  /**
   * A row and its last version.
   *
   * @param asked the row under the key that was asked for, which a lenient collation lets differ
   */
  record Found(RowRef asked, RowReader.Row row, @Nullable StoredVersion last) {
    SmartId id() {
      return row.ref().id();
    }

    long lastNumber() {
      return last == null ? 0 : last.number();
    }
  }

  LockedRows(
      HistoryServices history, SharedSessionContractImplementor session, LargeCollections large) {
    this.large = large;
    this.history = history;
    this.session = session;
    this.database = history.model().database();
  }

  /**
   * Hands over the rows of each type in the order of their keys, as many as fit a statement and
   * memory.
   */
  void forEachChunk(Collection<RowRef> rows, Consumer<List<RowRef>> work) {
    RowRef.keysByType(rows)
        .forEach(
            (type, keys) ->
                history
                    .readerOf(type)
                    .forEachBatch(
                        session,
                        keys.stream().sorted(KeyColumns::compare).map(type::row).toList(),
                        work));
  }

  /** Locks and reads those of some rows of one type that exist. */
  List<Found> lockAndRead(List<RowRef> refs) {
    return read(refs, row -> false, row -> false);
  }

  /**
   * Like {@link #lockAndRead}, with fewer statements for rows of which more is known.
   *
   * @param current tells the rows that are locked already, and that a plain select shows as they
   *     are
   * @param unversioned tells the rows that can have no version
   */
  List<Found> read(List<RowRef> refs, Predicate<RowRef> current, Predicate<RowRef> unversioned) {
    RowRef first = refs.get(0);
    RowReader reader = history.readerOf(first.type());
    boolean lock = !refs.stream().allMatch(current);
    String tenant = Tenants.scope(session, first.type());
    // On MariaDB, a join would lock the version as exclusively as the row.
    JoinedVersion joined =
        refs.size() == 1
                && tenant != null
                && reader.isOneTable()
                && !unversioned.test(first)
                && !(lock && database.readsLagBehindWrites())
            ? new JoinedVersion(history.table(session, tenant), first, tenant)
            : null;
    List<RowReader.Values> values = valuesOf(refs, lock, joined);
    if (joined != null && values.size() == 1 && joined.isOf(values.get(0))) {
      return List.of(
          new Found(first, rowsOf(values, lock, id -> joined.found()).get(0), joined.found()));
    }
    Map<SmartId, StoredVersion> last =
        latest(values.stream().filter(row -> !unversioned.test(row.ref())).toList(), lock);
    List<RowReader.Row> rows = rowsOf(values, lock, last::get);
    Map<RowRef, RowRef> asked = askedFor(refs, rows);
    return rows.stream()
        .filter(row -> asked.containsKey(row.ref()))
        .map(row -> new Found(requireNonNull(asked.get(row.ref())), row, last.get(row.ref().id())))
        .toList();
  }

  /**
   * Whether a row that equals its last version as read may still have later ones that matter. A
   * later version of a collection or a secondary table may change nothing that a locking read of
   * the row would show.
   */
  boolean mayHideChanges(SmartType type) {
    return database.readsLagBehindWrites() && history.readerOf(type).hasOptionalRows();
  }

  /**
   * Some locked rows of one type, with the versions that really are their last. Besides MariaDB's
   * snapshot, a select that has waited for a lock may have seen the history of before its wait.
   */
  List<Found> confirm(List<Found> read) {
    Map<SmartId, StoredVersion> last = new HashMap<>();
    read.stream()
        .collect(groupingBy(found -> found.row.tenant()))
        .forEach((tenant, own) -> last.putAll(lastVersions(tenant, own)));
    List<RowRef> outdated =
        read.stream()
            .filter(found -> !Objects.equals(found.last, last.get(found.id())))
            .map(found -> found.row.ref())
            .toList();
    Map<RowRef, RowReader.Row> again = new HashMap<>();
    if (!outdated.isEmpty() && history.readerOf(outdated.get(0).type()).hasOptionalRows()) {
      newerThanSnapshot.add(outdated.get(0).type());
      outdated.forEach(row -> large.hasNewerVersion(row, last.get(row.id())));
      rowsOf(valuesOf(outdated, true, null), true, last::get)
          .forEach(row -> again.put(row.ref(), row));
    }
    return read.stream()
        .map(
            found ->
                new Found(
                    found.asked,
                    again.getOrDefault(found.row.ref(), found.row),
                    last.get(found.id())))
        .toList();
  }

  private Map<SmartId, StoredVersion> lastVersions(String tenant, List<Found> read) {
    HistoryTable table = history.table(session, tenant);
    if (!database.readsLagBehindWrites()) {
      return table.latest(read.stream().map(Found::id).toList());
    }
    Map<RowRef, Long> known = new LinkedHashMap<>();
    read.forEach(found -> known.put(found.row.ref(), found.lastNumber()));
    Map<RowRef, Long> numbers = Placeholders.lastVersionNumbers(session, database, tenant, known);
    Map<SmartId, StoredVersion> last = new HashMap<>();
    Map<SmartId, Long> newer = new HashMap<>();
    Set<SmartId> inSnapshot =
        table
            .latest(read.stream().filter(found -> found.last == null).map(Found::id).toList())
            .keySet();
    for (Found found : read) {
      long number = requireNonNull(numbers.get(found.row.ref()));
      if (number > found.lastNumber()) {
        newer.put(found.id(), number);
      } else if (found.last != null) {
        last.put(found.id(), found.last);
      } else if (found.row.counter() > 0 || inSnapshot.contains(found.id())) {
        // It has had versions, and a prune since the snapshot may have taken the first ones.
        table.last(found.id(), RowLock.CURRENT).ifPresent(stored -> last.put(found.id(), stored));
      }
    }
    last.putAll(table.byNumber(newer, RowLock.CURRENT));
    return last;
  }

  /** How to read the collections and secondary tables of a type's locked rows as they are. */
  RowLock optionalLock(SmartType type) {
    return newerThanSnapshot.contains(type) ? RowLock.CURRENT : RowLock.NONE;
  }

  private List<RowReader.Values> valuesOf(
      List<RowRef> refs, boolean lock, @Nullable JoinedVersion joined) {
    SmartType type = refs.get(0).type();
    RowReader reader = history.readerOf(type);
    List<Object> keys = refs.stream().map(RowRef::key).toList();
    return lock
        ? reader.lockAndRead(session, keys, optionalLock(type), joined)
        : reader.read(session, keys, joined);
  }

  private List<RowReader.Row> rowsOf(
      List<RowReader.Values> values,
      boolean lock,
      Function<SmartId, @Nullable StoredVersion> last) {
    if (values.isEmpty()) {
      return List.of();
    }
    SmartType type = values.get(0).ref().type();
    RowLock optional = lock ? optionalLock(type) : RowLock.NONE;
    return history
        .readerOf(type)
        .toRows(
            session,
            values,
            optional,
            row -> large.known(row.ref(), row.schema(), last.apply(row.ref().id()), optional));
  }

  private Map<SmartId, StoredVersion> latest(List<RowReader.Values> rows, boolean lock) {
    Map<SmartId, StoredVersion> last = new HashMap<>();
    rows.stream()
        .collect(groupingBy(RowReader.Values::tenant))
        .forEach(
            (tenant, own) ->
                last.putAll(
                    history
                        .table(session, tenant)
                        .latest(
                            own.stream().map(row -> row.ref().id()).distinct().toList(),
                            lock ? RowLock.CURRENT : RowLock.NONE)));
    return last;
  }

  /** For each row that was read, the key that it was asked for by. */
  private Map<RowRef, RowRef> askedFor(List<RowRef> refs, List<RowReader.Row> rows) {
    Set<RowRef> stored = rows.stream().map(RowReader.Row::ref).collect(toSet());
    Map<RowRef, RowRef> asked = new HashMap<>();
    for (RowRef ref : refs) {
      asked.putIfAbsent(stored.contains(ref) ? ref : history.model().asStored(session, ref), ref);
    }
    return asked;
  }
}
