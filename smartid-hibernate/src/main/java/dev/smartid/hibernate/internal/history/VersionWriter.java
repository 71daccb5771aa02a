package dev.smartid.hibernate.internal.history;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.model.Tenants;
import dev.smartid.hibernate.internal.sql.RowLock;
import dev.smartid.hibernate.internal.sql.Sql;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.exception.ConstraintViolationException;
import org.jspecify.annotations.Nullable;

/**
 * Reads rows back and appends their versions, in batches. It serves every mapping.
 *
 * <p>A row's counter has been raised. That locks the row, so numbers have no gap or duplicate, and
 * on MariaDB it makes the following select see the row as it is rather than as the snapshot has it.
 */
final class VersionWriter {
  private final Versions versions;
  private final SharedSessionContractImplementor session;
  private final Counters counters;
  private final Stamp stamp;
  private final Events events;

  VersionWriter(
      Versions versions,
      SharedSessionContractImplementor session,
      Counters counters,
      Stamp stamp,
      Events events) {
    this.versions = versions;
    this.session = session;
    this.counters = counters;
    this.stamp = stamp;
    this.events = events;
  }

  /** Of rows just counted, saves those that had no version as they are, and returns them. */
  List<RowRef> writeBaselines(List<RowRef> counted) {
    List<RowRef> saved = new ArrayList<>();
    forEachChunk(
        counted,
        (type, keys) ->
            forEachTenant(
                read(type, keys).stream().filter(row -> row.counter() == 1).toList(),
                batch -> {
                  Map<SmartId, StoredVersion> leftOver =
                      batch.table.latest(batch.rows.stream().map(row -> row.ref().id()).toList());
                  for (RowReader.Row row : batch.rows) {
                    batch.append(
                        row, leftOver.get(row.ref().id()), EntityVersion.Kind.BASELINE, null);
                    saved.add(row.ref());
                  }
                }));
    return saved;
  }

  /** Writes a version for each counted row that differs from its last one. */
  void write(Map<RowRef, Touch> touched) {
    forEachChunk(
        touched.keySet(),
        (type, keys) -> {
          RowRef first = type.row(keys.get(0));
          JoinedVersion joined =
              keys.size() == 1 ? joinedFor(first, requireNonNull(touched.get(first))) : null;
          if (joined == null) {
            write(type, keys, read(type, keys), touched, null);
          } else {
            writeJoined(joined, touched);
          }
        });
  }

  private void writeJoined(JoinedVersion joined, Map<RowRef, Touch> touched) {
    RowRef ref = joined.row();
    List<RowReader.Row> rows = versions.readerOf(ref.type()).read(session, joined);
    boolean usable = !rows.isEmpty() && joined.isOf(rows.get(0));
    if (usable && joined.isPresumed()) {
      if (writePresumed(rows.get(0), requireNonNull(touched.get(ref)), joined.found())) {
        return;
      }
      usable = false;
    }
    write(ref.type(), List.of(ref.key()), rows, touched, usable ? joined : null);
  }

  /** Writes the version of a row that its insert has returned, unless it needs a closer look. */
  boolean writeInserted(RowReader.Row row, RowRef inserted, Touch touch) {
    VersionBatch batch = batchOf(List.of(row));
    if (!row.ref().equals(inserted)
        || row.counter() != 1
        || (!touch.freshId && batch.table.hasVersion(inserted.id()))) {
      return false;
    }
    append(batch, row, touch, null);
    batch.execute();
    return true;
  }

  /** A single row's last version is read with the row. */
  private @Nullable JoinedVersion joinedFor(RowRef row, Touch touch) {
    String tenant = Tenants.scope(session, row.type());
    if (tenant == null || touch.freshId) {
      return null;
    }
    boolean presumed =
        !versions.model().flavor().abortsOnError()
            && !touch.created
            && !touch.found
            && !touch.changedUnversioned
            && touch.withdrawn == null;
    return new JoinedVersion(versions.table(session, tenant), row, tenant, presumed);
  }

  /**
   * Appends a version after the one that is presumed to be the last. If it is not, as after a
   * rollback to a savepoint, the primary key objects.
   */
  private boolean writePresumed(RowReader.Row row, Touch touch, @Nullable StoredVersion before) {
    VersionBatch batch = batchOf(List.of(row));
    if (before == null
        || isOwn(before.version())
        || isStale(row, touch)
        || isUnchanged(batch.reader, row, before, touch)) {
      return false;
    }
    append(batch, row, touch, before);
    try {
      batch.execute();
      return true;
    } catch (ConstraintViolationException taken) {
      return false;
    }
  }

  private void write(
      SmartType type,
      List<Object> keys,
      List<RowReader.Row> rows,
      Map<RowRef, Touch> touched,
      @Nullable JoinedVersion joined) {
    Set<RowRef> found = new HashSet<>();
    for (RowReader.Row row : rows) {
      // Only a table without a unique key lets a new row in beside a trashed one.
      if (!found.add(row.ref())
          && rows.stream().anyMatch(twin -> twin.ref().equals(row.ref()) && twin.mark() != 0)) {
        throw Refusals.trashedId(row.ref());
      }
    }
    Map<RowRef, Touch> touches = new HashMap<>();
    for (Object key : keys) {
      RowRef row = type.row(key);
      touches.put(
          found.contains(row) ? row : versions.model().asStored(session, row), touched.get(row));
    }
    Function<RowReader.Row, Touch> touchOf =
        row -> touches.computeIfAbsent(row.ref(), absent -> new Touch());
    forEachTenant(
        rows,
        batch -> {
          Map<SmartId, StoredVersion> last = lastVersions(batch, touchOf, joined);
          recount(batch, touchOf, last);
          batch.rows.forEach(
              row -> append(batch, row, touchOf.apply(row), last.get(row.ref().id())));
        });
  }

  /** Adds a row's version to a batch, if it differs from the last. */
  private void append(
      VersionBatch batch, RowReader.Row row, Touch touch, @Nullable StoredVersion before) {
    if (isStale(row, touch)) {
      throw Refusals.stale(row.ref(), "was trashed by another transaction");
    }
    StoredVersion withdrawn = touch.withdrawn;
    if (withdrawn != null) {
      events.withdrawn(before, withdrawn);
    }
    boolean created =
        touch.created
            || (withdrawn != null && withdrawn.version().kind() == EntityVersion.Kind.CREATED);
    if (!created && before != null && isUnchanged(batch.reader, row, before, touch)) {
      batch.count(row, before.number());
    } else {
      SmartId root =
          touch.trashedWith != null
              ? touch.trashedWith
              : rootOf(row, withdrawn != null ? withdrawn : before);
      batch.append(
          row,
          before,
          touch.found
              ? EntityVersion.Kind.BASELINE
              : created ? EntityVersion.Kind.CREATED : EntityVersion.Kind.CHANGED,
          root);
    }
  }

  private static boolean isStale(RowReader.Row row, Touch touch) {
    return row.mark() != 0 && touch.expectsLive && touch.trashedWith == null;
  }

  /**
   * Finds each row's last version. Rows that turn out to be read from an old snapshot are replaced.
   *
   * @param joined what the first lookup would find, for a single row
   */
  private Map<SmartId, StoredVersion> lastVersions(
      VersionBatch batch, Function<RowReader.Row, Touch> touches, @Nullable JoinedVersion joined) {
    Map<SmartId, StoredVersion> last = new HashMap<>();
    if (joined == null) {
      Map<SmartId, Long> numbers = new HashMap<>();
      for (RowReader.Row row : batch.rows) {
        if (row.counter() > 1) {
          numbers.put(row.ref().id(), row.counter() - 1);
        }
      }
      last.putAll(batch.table.lastFrom(numbers));
    } else {
      StoredVersion found = joined.found();
      if (found != null) {
        last.put(found.id(), found);
      }
    }
    if (versions.model().flavor().readsLagBehindWrites()) {
      // A version that the counter promises and the snapshot lacks was committed after it, and so
      // were its changes to other tables. Only then are locking reads worth their gap locks.
      batch.rows.replaceAll(
          row -> {
            SmartId id = row.ref().id();
            if (row.counter() == 1 || last.containsKey(id)) {
              return row;
            }
            last.putAll(batch.table.byNumber(Map.of(id, row.counter() - 1), RowLock.CURRENT));
            return batch.reader.read(session, List.of(row.ref().key()), RowLock.CURRENT).get(0);
          });
    }

    // Native SQL can delete a row and leave its versions, or the reverse. The numbers then go on
    // from what the history has.
    last.putAll(
        batch.table.latest(
            batch.rows.stream()
                .filter(row -> !touches.apply(row).freshId && (joined == null || row.counter() > 1))
                .map(row -> row.ref().id())
                .filter(id -> !last.containsKey(id))
                .toList()));
    return last;
  }

  /**
   * Puts right the counters that do not name the coming version, and writes their rows apart. These
   * are read again, because a trigger may change them, and because only a locked row is safe to
   * read.
   *
   * <p>A rollback to a savepoint, or a write that failed, leaves a row neither counted nor locked.
   * A version that this transaction has written is withdrawn, and its number used again.
   */
  private void recount(
      VersionBatch batch,
      Function<RowReader.Row, Touch> touches,
      Map<SmartId, StoredVersion> last) {
    Map<RowRef, Touch> again = new LinkedHashMap<>();
    List<StoredVersion> withdrawn = new ArrayList<>();
    for (RowReader.Row row : batch.rows) {
      StoredVersion found = last.get(row.ref().id());
      if (found == null) {
        continue;
      }
      Touch touch = touches.apply(row);
      if (isOwn(found.version())) {
        touch.withdrawn = found;
        withdrawn.add(found);
        batch.count(row, found.number());
        again.put(row.ref(), touch);
      } else if (row.counter() != found.number() + 1) {
        batch.count(row, found.number() + 1);
        again.put(row.ref(), touch);
      }
    }
    if (!again.isEmpty()) {
      batch.table.delete(withdrawn);
      batch.shift();
      batch.rows.removeIf(row -> again.containsKey(row.ref()));
      write(again);
    }
  }

  private boolean isOwn(EntityVersion version) {
    Commit own = stamp.used();
    return own != null
        && version.kind() != EntityVersion.Kind.BASELINE
        && version.change().equals(own.change());
  }

  private boolean isUnchanged(
      RowReader reader, RowReader.Row row, StoredVersion before, Touch touch) {
    if (row.mark() != before.mark()) {
      return false;
    }
    return (touch.changedUnversioned || touch.found)
        ? versions
            .documents()
            .matches(reader, before.version(), row, !row.shape().unversioned().isEmpty())
        : before.version().json().equals(row.document());
  }

  private static @Nullable SmartId rootOf(RowReader.Row row, @Nullable StoredVersion last) {
    return last != null && last.mark() == row.mark() ? last.root() : null;
  }

  private List<RowReader.Row> read(SmartType type, List<Object> keys) {
    return versions.readerOf(type).read(session, keys, RowLock.NONE);
  }

  private static void forEachChunk(
      Collection<RowRef> rows, BiConsumer<SmartType, List<Object>> work) {
    RowRef.keysByType(rows)
        .forEach((type, keys) -> Sql.chunks(keys).forEach(chunk -> work.accept(type, chunk)));
  }

  /** Takes rows of one type and tenant. */
  private VersionBatch batchOf(List<RowReader.Row> rows) {
    RowReader.Row first = rows.get(0);
    return new VersionBatch(
        versions.readerOf(first.ref().type()),
        versions.table(session, first.tenant()),
        rows,
        counters,
        stamp,
        events);
  }

  private void forEachTenant(List<RowReader.Row> rows, Consumer<VersionBatch> work) {
    Map<String, List<RowReader.Row>> byTenant = new LinkedHashMap<>();
    rows.forEach(
        row -> byTenant.computeIfAbsent(row.tenant(), tenant -> new ArrayList<>()).add(row));
    for (List<RowReader.Row> own : byTenant.values()) {
      VersionBatch batch = batchOf(own);
      work.accept(batch);
      batch.execute();
    }
  }
}
