package dev.smartid.hibernate.internal.history;

import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.internal.model.Conflicts;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.sql.Jdbc;
import dev.smartid.hibernate.internal.sql.RowLock;
import dev.smartid.hibernate.internal.sql.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Appends versions, in batches.
 *
 * <p>A row's counter is raised first. That locks the row, so numbers have no gap or duplicate, and
 * on MariaDB it makes the following select see the row as it is rather than as the snapshot has it.
 */
final class VersionWriter {
  private final Versions versions;
  private final HistoryTable table;
  private final SharedSessionContractImplementor session;
  private final Supplier<Commit> commit;

  VersionWriter(
      Versions versions, SharedSessionContractImplementor session, Supplier<Commit> commit) {
    this.versions = versions;
    this.table = versions.table();
    this.session = session;
    this.commit = commit;
  }

  /**
   * Raises counters, each by its own statement: MariaDB locks more than it must for a list of keys.
   */
  void count(List<RowRef> rows) {
    RowRef.keysByType(rows)
        .forEach(
            (type, keys) ->
                Jdbc.batch(
                    session,
                    setCounter(type, HiddenColumns.COUNTER + " + 1"),
                    keys.stream().map(key -> List.of(type.key().parameter(key))).toList()));
  }

  /** Of rows just counted, saves those that had no version as they are, and returns them. */
  List<RowRef> writeBaselines(List<RowRef> counted) {
    List<RowRef> saved = new ArrayList<>();
    forEachChunk(
        counted,
        (type, keys) -> {
          List<RowReader.Row> rows =
              versions.readerOf(type).read(session, keys, RowLock.NONE).stream()
                  .filter(row -> row.counter() == 1)
                  .toList();
          Map<SmartId, StoredVersion> leftOver =
              table.latest(session, rows.stream().map(row -> row.ref().id()).toList());
          Batch batch = new Batch(type);
          for (RowReader.Row row : rows) {
            batch.append(row, leftOver.get(row.ref().id()), EntityVersion.Kind.BASELINE, null);
            saved.add(row.ref());
          }
          batch.execute();
        });
    return saved;
  }

  /** Writes a version for each row that differs from its last one. */
  void write(Map<RowRef, Touch> touched) {
    count(
        touched.entrySet().stream()
            .filter(entry -> !entry.getValue().counted)
            .map(Map.Entry::getKey)
            .toList());
    forEachChunk(
        touched.keySet(),
        (type, keys) -> {
          List<RowReader.Row> rows =
              new ArrayList<>(versions.readerOf(type).read(session, keys, RowLock.NONE));
          Set<RowRef> found = rows.stream().map(RowReader.Row::ref).collect(toSet());
          Map<RowRef, Touch> touches = new HashMap<>();
          keys.stream()
              .map(type::row)
              .forEach(
                  row ->
                      touches.put(
                          found.contains(row) ? row : versions.model().asStored(session, row),
                          touched.get(row)));
          write(type, rows, row -> touches.getOrDefault(row.ref(), new Touch()));
        });
  }

  private void write(
      SmartType type, List<RowReader.Row> rows, Function<RowReader.Row, Touch> touches) {
    Map<SmartId, StoredVersion> last = lastVersions(rows, touches);
    Map<SmartId, StoredVersion> own = withdrawOwnVersions(last);
    Batch batch = new Batch(type);
    for (RowReader.Row row : rows) {
      Touch touch = touches.apply(row);
      if (row.mark() != 0 && touch.expectsLive && touch.trashedWith == null) {
        throw Conflicts.stale(row.ref(), "was trashed by another transaction");
      }
      StoredVersion before = last.get(row.ref().id());
      StoredVersion withdrawn = own.get(row.ref().id());
      boolean created =
          touch.created
              || (withdrawn != null && withdrawn.version().kind() == EntityVersion.Kind.CREATED);
      if (!created && before != null && isUnchanged(row, before, touch)) {
        batch.keep(row, before.number());
      } else {
        SmartId root =
            touch.trashedWith != null
                ? touch.trashedWith
                : rootOf(row, withdrawn != null ? withdrawn : before);
        batch.append(
            row, before, created ? EntityVersion.Kind.CREATED : EntityVersion.Kind.CHANGED, root);
      }
    }
    batch.execute();
  }

  /**
   * Finds each row's last version. Rows that turn out to be read from an old snapshot are replaced.
   */
  private Map<SmartId, StoredVersion> lastVersions(
      List<RowReader.Row> rows, Function<RowReader.Row, Touch> touches) {
    Map<SmartId, Long> numbers = new HashMap<>();
    rows.stream()
        .filter(row -> row.counter() > 1)
        .forEach(row -> numbers.put(row.ref().id(), row.counter() - 1));
    Map<SmartId, StoredVersion> last = table.byNumber(session, numbers, RowLock.NONE);

    if (versions.model().flavor().readsLagBehindWrites()) {
      // A version that the counter promises and the snapshot lacks was committed after it, and so
      // were its changes to other tables. Only then are locking reads worth their gap locks.
      rows.replaceAll(
          row -> {
            SmartId id = row.ref().id();
            if (row.counter() == 1 || last.containsKey(id)) {
              return row;
            }
            last.putAll(table.byNumber(session, Map.of(id, row.counter() - 1), RowLock.CURRENT));
            return versions
                .readerOf(row.ref().type())
                .read(session, List.of(row.ref().key()), RowLock.CURRENT)
                .get(0);
          });
    }

    // Native SQL can delete a row and leave its versions, or the reverse. The numbers then go on
    // from what the history has.
    last.putAll(
        table.latest(
            session,
            rows.stream()
                .filter(row -> !touches.apply(row).freshId)
                .map(row -> row.ref().id())
                .filter(id -> !last.containsKey(id))
                .toList()));
    return last;
  }

  /** Deletes the last versions that this transaction wrote, and steps back to those before them. */
  private Map<SmartId, StoredVersion> withdrawOwnVersions(Map<SmartId, StoredVersion> last) {
    Map<SmartId, StoredVersion> own = new HashMap<>();
    Map<SmartId, Long> earlier = new HashMap<>();
    last.forEach(
        (id, stored) -> {
          if (stored.version().kind() != EntityVersion.Kind.BASELINE
              && stored.version().change().equals(commit.get().change())) {
            own.put(id, stored);
            if (stored.number() > 1) {
              earlier.put(id, stored.number() - 1);
            }
          }
        });
    table.delete(session, List.copyOf(own.values()));
    last.keySet().removeAll(own.keySet());
    last.putAll(table.byNumber(session, earlier, RowLock.NONE));
    earlier.forEach(
        (id, number) -> {
          if (!last.containsKey(id)) {
            last.putAll(table.byNumber(session, Map.of(id, number), RowLock.CURRENT));
          }
        });
    return own;
  }

  private static boolean isUnchanged(RowReader.Row row, StoredVersion before, Touch touch) {
    String document = before.version().json();
    return row.mark() == before.mark()
        && (document.equals(row.document())
            || (touch.changedUnversioned && row.shape().sameData(document, row.document())));
  }

  private static @Nullable SmartId rootOf(RowReader.Row row, @Nullable StoredVersion last) {
    return last != null && last.mark() == row.mark() ? last.root() : null;
  }

  private static void forEachChunk(
      java.util.Collection<RowRef> rows, BiConsumer<SmartType, List<Object>> work) {
    RowRef.keysByType(rows)
        .forEach((type, keys) -> Sql.chunks(keys).forEach(chunk -> work.accept(type, chunk)));
  }

  private static String setCounter(SmartType type, String value) {
    return "update "
        + type.table()
        + " set "
        + HiddenColumns.COUNTER
        + " = "
        + value
        + " where "
        + type.key().name()
        + " = ?";
  }

  /** The new versions of some rows, and the counters that must be put right. */
  private final class Batch {
    private final SmartType type;
    private final List<StoredVersion> appended = new ArrayList<>();
    private final List<List<Sql.Parameter>> counters = new ArrayList<>();

    Batch(SmartType type) {
      this.type = type;
    }

    void append(
        RowReader.Row row,
        @Nullable StoredVersion before,
        EntityVersion.Kind kind,
        @Nullable SmartId root) {
      Commit shared = commit.get();
      SmartId id = row.ref().id();
      boolean found = kind == EntityVersion.Kind.BASELINE;
      boolean live = row.mark() == 0;
      EntityVersion version =
          new EntityVersion(
              id,
              before == null ? 1 : before.number() + 1,
              shared.change(),
              shared.at(),
              found ? null : shared.actor(),
              found ? null : shared.reason(),
              live ? EntityVersion.Status.LIVE : EntityVersion.Status.TRASHED,
              kind,
              row.document());
      appended.add(
          new StoredVersion(
              version, row.mark(), live ? null : Objects.requireNonNullElse(root, id)));
      keep(row, version.number());
    }

    void keep(RowReader.Row row, long lastNumber) {
      if (row.counter() != lastNumber) {
        counters.add(List.of(Sql.value(lastNumber), type.key().parameter(row.ref().key())));
      }
    }

    void execute() {
      table.insert(session, appended);
      Jdbc.batch(session, setCounter(type, "?"), counters);
    }
  }
}
