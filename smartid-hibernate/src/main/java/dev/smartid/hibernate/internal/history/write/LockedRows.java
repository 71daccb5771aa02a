package dev.smartid.hibernate.internal.history.write;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.SelectBatch;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.HistoryTable;
import dev.smartid.hibernate.internal.history.store.RowEncoder;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.model.Placeholders;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.model.Tenants;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Locks rows, and reads them with their last versions. The lock is what keeps version numbers free
 * of gaps and duplicates. It writes nothing to a row, and so fires no trigger.
 *
 * <p>On InnoDB a locking read shows a row as it is, but the history is read from the transaction's
 * snapshot, as a locking search of it would lock gaps and deadlock with the writers of neighbouring
 * ids. So a last version may have successors, until {@link #confirm} has ruled that out.
 */
final class LockedRows {
  private final HistoryServices history;
  private final SharedSessionContractImplementor session;
  private final Database database;
  private final LargeCollections large;

  /**
   * The rows with versions that the snapshot lacks, so that it may also lack rows of their
   * collections and secondary tables.
   */
  private final Set<RowRef> newerThanSnapshot = new HashSet<>();

  /**
   * A row and its last version.
   *
   * @param asked the row under the key that was asked for, which a lenient collation lets differ
   * @param gone whether the transaction has deleted the row, which then has no document
   */
  record Found(RowRef asked, RowReader.Row row, @Nullable StoredVersion last, boolean gone) {
    Found(RowRef asked, RowReader.Row row, @Nullable StoredVersion last) {
      this(asked, row, last, false);
    }

    Found with(RowReader.Row other, @Nullable StoredVersion version) {
      return new Found(asked, other, version, gone);
    }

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
   * Hands over rows, those of each type in the order of their keys, as many at once as fit a
   * statement and memory.
   */
  void forEachChunk(Collection<RowRef> rows, Consumer<List<RowRef>> work) {
    List<RowRef> chunk = new ArrayList<>();
    RowRef.keysByType(rows)
        .forEach(
            (type, keys) ->
                history
                    .readerOf(type)
                    .forEachBatch(
                        session,
                        keys.stream().sorted(KeyColumns::compare).map(type::row).toList(),
                        batch -> {
                          if (!chunk.isEmpty()
                              && (chunk.get(chunk.size() - 1).type() == type
                                  || chunk.size() + batch.size() > Sql.CHUNK)) {
                            work.accept(List.copyOf(chunk));
                            chunk.clear();
                          }
                          chunk.addAll(batch);
                        }));
    if (!chunk.isEmpty()) {
      work.accept(chunk);
    }
  }

  /** Locks and reads those of a chunk of rows that exist. */
  List<Found> lockAndRead(List<RowRef> refs) {
    return lockAndRead(refs, batch -> {});
  }

  /** The same, given what adds further selects to the round trip that takes the locks. */
  List<Found> lockAndRead(List<RowRef> refs, Consumer<SelectBatch> afterLocks) {
    PendingChange unknown = new PendingChange();
    return read(refs, row -> unknown, afterLocks);
  }

  /** Like {@link #lockAndRead}, and spares the statements that the rows' changes make needless. */
  List<Found> read(List<RowRef> refs, Function<RowRef, PendingChange> changeOf) {
    return read(refs, changeOf, batch -> {});
  }

  private List<Found> read(
      List<RowRef> refs,
      Function<RowRef, PendingChange> changeOf,
      Consumer<SelectBatch> afterLocks) {
    SelectBatch batch = new SelectBatch(session);
    List<OneType> types =
        byType(refs).stream().map(own -> new OneType(batch, own, changeOf)).toList();
    afterLocks.accept(batch);
    batch.run();
    types.forEach(type -> type.selectRemainingVersions(batch));
    batch.run();
    types.forEach(type -> type.selectCollections(batch));
    batch.run();
    return types.stream().flatMap(OneType::found).toList();
  }

  /**
   * The reading of some rows of one type. It asks for as much as it can in the first round trip.
   */
  private final class OneType {
    private final SmartType type;
    private final List<RowRef> refs;
    private final Function<RowRef, PendingChange> changeOf;
    private final boolean locking;
    private final RowLock optionalLock;
    private final @Nullable String tenant;
    private final List<RowReader.Values> values;
    private final RowEncoder encoder;
    private final Map<SmartId, StoredVersion> last = new HashMap<>();

    OneType(SelectBatch batch, List<RowRef> refs, Function<RowRef, PendingChange> changeOf) {
      this.type = refs.get(0).type();
      this.refs = refs;
      this.changeOf = changeOf;
      // Even after its update, InnoDB's snapshot has an older row if that update changed no value.
      this.locking = !refs.stream().map(changeOf).allMatch(change -> change.created);
      this.optionalLock = locking ? optionalLock(refs) : RowLock.NONE;
      this.tenant = Tenants.scope(session, type);
      RowReader reader = history.readerOf(type);
      List<Object> keys = refs.stream().map(RowRef::key).toList();
      this.values =
          locking ? reader.selectLocking(batch, keys, optionalLock) : reader.select(batch, keys);
      this.encoder = reader.encoder(session, optionalLock);
      if (tenant != null) {
        selectVersions(batch, tenant, refs);
      }
      if (refs.stream().map(changeOf).allMatch(PendingChange::readsAllCollections)) {
        encoder.selectCollectionsAhead(batch, keys);
      }
    }

    /** A row may have another spelling of its key, or another tenant, than was asked for. */
    void selectRemainingVersions(SelectBatch batch) {
      Set<RowRef> asked = new HashSet<>(refs);
      Map<String, List<RowRef>> byTenant = new HashMap<>();
      for (RowReader.Values row : values) {
        if (!row.tenant().equals(tenant) || !asked.contains(row.ref())) {
          last.remove(row.ref().id());
          byTenant.computeIfAbsent(row.tenant(), absent -> new ArrayList<>()).add(row.ref());
        }
      }
      for (RowRef row : deleted()) {
        String other = changeOf.apply(row).tenant;
        if (other != null && !other.equals(tenant)) {
          last.remove(row.id());
          byTenant.computeIfAbsent(other, absent -> new ArrayList<>()).add(row);
        }
      }
      byTenant.forEach((other, rows) -> selectVersions(batch, other, rows));
    }

    void selectCollections(SelectBatch batch) {
      encoder.selectCollections(
          batch,
          values,
          row -> large.known(row.ref(), row.schema(), last.get(row.ref().id()), optionalLock));
    }

    Stream<Found> found() {
      List<RowReader.Row> rows = values.stream().map(encoder::toRow).toList();
      Set<RowRef> gone = new LinkedHashSet<>(deleted());
      Map<RowRef, RowRef> asked =
          askedFor(refs.stream().filter(row -> !gone.contains(row)).toList(), rows);
      return Stream.concat(
          rows.stream()
              .filter(row -> asked.containsKey(row.ref()))
              .map(
                  row ->
                      new Found(
                          requireNonNull(asked.get(row.ref())), row, last.get(row.ref().id()))),
          gone.stream().flatMap(this::gone));
    }

    /** The rows that a real delete has reached, and that the select has not found. */
    private List<RowRef> deleted() {
      List<RowRef> deleted = refs.stream().filter(row -> changeOf.apply(row).deleted).toList();
      Set<RowRef> present =
          deleted.isEmpty()
              ? Set.of()
              : values.stream().map(RowReader.Values::ref).collect(toSet());
      return deleted.stream().filter(row -> !present.contains(row)).toList();
    }

    private Stream<Found> gone(RowRef row) {
      PendingChange change = changeOf.apply(row);
      DocumentSchema root = history.readerOf(type).schemaOf(type.persister());
      return Optional.ofNullable(change.tenant).stream()
          .map(owner -> new RowReader.Row(row, root, owner, 0, 0, "", Map.of()))
          .map(empty -> new Found(row, empty, last.get(row.id()), true));
    }

    private void selectVersions(SelectBatch batch, String owner, List<RowRef> rows) {
      Set<SmartId> ids = new LinkedHashSet<>();
      for (RowRef row : rows) {
        PendingChange change = changeOf.apply(row);
        if (change.predecessor != null) {
          last.put(row.id(), change.predecessor);
        } else if (!change.freshId && type.declaration().hasHistory()) {
          ids.add(row.id());
        }
      }
      history
          .table(session, owner)
          .selectLatest(
              batch,
              List.copyOf(ids),
              locking ? RowLock.CURRENT : RowLock.NONE,
              version -> last.put(version.id(), version));
    }
  }

  private static Collection<List<RowRef>> byType(List<RowRef> rows) {
    return rows.stream().collect(groupingBy(RowRef::type, LinkedHashMap::new, toList())).values();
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
   * Some locked rows, with the versions that really are their last. Besides InnoDB's snapshot, a
   * select that has waited for a lock may have seen the history of before its wait.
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
    for (List<RowRef> rows : byType(outdated)) {
      if (history.readerOf(rows.get(0).type()).hasOptionalRows()) {
        readAgain(rows, last).forEach(row -> again.put(row.ref(), row));
      }
    }
    return read.stream()
        .map(
            found ->
                found.with(again.getOrDefault(found.row.ref(), found.row), last.get(found.id())))
        .toList();
  }

  /**
   * The versions that really are the last of some rows, of which nobody else can be writing one.
   */
  Map<SmartId, StoredVersion> lastVersionsOf(String tenant, List<RowReader.Row> rows) {
    Map<SmartId, StoredVersion> seen =
        history.table(session, tenant).latest(rows.stream().map(row -> row.ref().id()).toList());
    if (!database.readsLagBehindWrites()) {
      return seen;
    }
    Map<SmartId, StoredVersion> last = new HashMap<>();
    for (List<RowReader.Row> chunk : Sql.chunks(rows)) {
      last.putAll(
          lastVersions(
              tenant,
              chunk.stream()
                  .map(row -> new Found(row.ref(), row, seen.get(row.ref().id())))
                  .toList()));
    }
    for (RowReader.Row row : rows) {
      SmartId id = row.ref().id();
      if (!Objects.equals(seen.get(id), last.get(id))) {
        newerThanSnapshot.add(row.ref());
        large.hasNewerVersion(row.ref(), last.get(id));
      }
    }
    return last;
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

  /** Others have written to the tables of some entities since the snapshot. */
  void changedSinceSnapshot(Collection<RowRef> rows) {
    newerThanSnapshot.addAll(rows);
  }

  /** How to read the collections and secondary tables of some locked rows as they are. */
  RowLock optionalLock(List<RowRef> rows) {
    return rows.stream().anyMatch(newerThanSnapshot::contains) ? RowLock.CURRENT : RowLock.NONE;
  }

  /** Reads rows of one type whose last versions have turned out to be newer than the snapshot. */
  private List<RowReader.Row> readAgain(List<RowRef> rows, Map<SmartId, StoredVersion> last) {
    SmartType type = rows.get(0).type();
    newerThanSnapshot.addAll(rows);
    rows.forEach(row -> large.hasNewerVersion(row, last.get(row.id())));
    RowReader reader = history.readerOf(type);
    SelectBatch batch = new SelectBatch(session);
    List<RowReader.Values> values =
        reader.selectLocking(batch, rows.stream().map(RowRef::key).toList(), RowLock.CURRENT);
    batch.run();
    RowEncoder encoder = reader.encoder(session, RowLock.CURRENT);
    encoder.selectCollections(
        batch,
        values,
        row -> large.known(row.ref(), row.schema(), last.get(row.ref().id()), RowLock.CURRENT));
    batch.run();
    return values.stream().map(encoder::toRow).toList();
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
