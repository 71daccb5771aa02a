package dev.smartid.hibernate.internal.upgrade;

import static java.util.stream.Collectors.toSet;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.document.SplitDocument;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.HistoryTable;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import dev.smartid.hibernate.internal.history.store.TypeTable;
import dev.smartid.hibernate.internal.history.store.VersionAction;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.support.Batches;
import dev.smartid.hibernate.internal.trash.TrashTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * The upgrade's second step. It walks the history's primary key, fills the new columns from the old
 * ones, and derives the rows of the other tables. It also serves the types of other persistence
 * units, and those that no class has any more.
 */
final class VersionConverter {
  private static final List<String> KEY = List.of("entity_id", "tenant", "version_number");
  static final String BY_KEY = " where entity_id = ? and tenant = ? and version_number = ?";

  /** How a document begins in a hierarchy. */
  private static final Pattern ENTITY_CLASS = Pattern.compile("\\{\"@entity\":\"([^\"]*)\"");

  private final HistoryServices services;
  private final SmartModel model;
  private final SharedSessionContractImplementor session;
  private final Database database;
  private final String history;

  /**
   * A row of the history table, without its state.
   *
   * @param isOld whether its new columns are still empty
   * @param size the bytes of its state
   */
  private record Row(
      Position.Version version,
      String type,
      Instant time,
      String changeId,
      String kind,
      boolean isOld,
      long size,
      @Nullable Delete delete) {
    List<Sql.Parameter> key() {
      return keyOf(version);
    }

    /** The size of a state that has been split already does not tell. */
    boolean mayHaveLargeField() {
      return !isOld || size > SplitDocument.MAX_INLINE;
    }

    /** A change id that was written by hand still tells its transaction from others. */
    long changeNumber() {
      return TransactionInfo.parse(changeId)
          .map(TransactionInfo::number)
          .orElseGet(() -> (long) changeId.hashCode());
    }
  }

  /** What a trashed version says of its delete. */
  private record Delete(
      String root, @Nullable String entityClass, @Nullable String actor, @Nullable String reason) {}

  VersionConverter(HistoryServices services, SharedSessionContractImplementor session) {
    this.services = services;
    this.model = services.model();
    this.session = session;
    this.database = model.database();
    this.history = model.tables().ownName(HistoryTable.NAME);
  }

  /** Rewrites the next versions after one, or with null the first, as far as they fit in memory. */
  Upgrade.Batch rewriteAfter(Position.@Nullable Version after, int limit) {
    List<Row> rows = read(after, limit + 1); // the last only tells whether there is a successor
    List<Row> batch =
        Batches.bySize(rows.subList(0, Math.min(rows.size(), limit)), Row::size, Batches.IN_MEMORY)
            .stream()
            .findFirst()
            .orElse(List.of());
    UpgradeTable progress = new UpgradeTable(model, session);
    Map<Instant, Long> counts = progress.counts(batch.stream().map(Row::time).collect(toSet()));
    List<List<Sql.Parameter>> updates = new ArrayList<>();
    List<Row> last = new ArrayList<>();
    List<DocumentSplitter.Candidate> large = new ArrayList<>();
    Map<String, Instant> prunedUntil = new TreeMap<>();
    Position.Version previous = after;
    for (int i = 0; i < batch.size(); i++) {
      Row row = batch.get(i);
      Position.Version predecessor = row.version.isOfSameEntity(previous) ? previous : null;
      if (row.isOld) {
        long rank = counts.getOrDefault(row.time, 0L);
        counts.replace(row.time, rank + 1);
        updates.add(newColumnsAndKey(row, predecessor, rank));
        if (row.mayHaveLargeField()
            || (predecessor != null && (i == 0 || batch.get(i - 1).mayHaveLargeField()))) {
          large.add(new DocumentSplitter.Candidate(row.version, predecessor));
        }
        if (i + 1 == rows.size() || !row.version.isOfSameEntity(rows.get(i + 1).version)) {
          last.add(row);
        }
      }
      if (predecessor == null && row.version.number() > 1) {
        prunedUntil.merge(row.type, row.time, (one, other) -> one.isAfter(other) ? one : other);
      }
      previous = row.version;
    }
    Jdbc.batch(
        session,
        "update " + history + " set change_number = ?, block_number = ?, action = ?" + BY_KEY,
        updates);
    progress.saveCounts(counts);
    new DocumentSplitter(services, session).split(large);
    recordTrashed(last);
    prunedUntil.forEach(new TypeTable(model, session)::raise);
    if (rows.size() > batch.size()) {
      return new Upgrade.Batch(
          Position.after(batch.get(batch.size() - 1).version), 0, updates.size());
    }
    recordFirstVersions();
    return new Upgrade.Batch(Position.FINISHED, 0, updates.size());
  }

  private List<Row> read(Position.@Nullable Version after, int limit) {
    Sql sql =
        new Sql("select entity_id, tenant, version_number, trash_mark, entity_type, changed_at, ")
            .add(OldSchema.RENAMED_CHANGE_ID + ", kind, action, ")
            .add(database.sizeOf("state", database.documentType()) + ", trash_root, actor, reason,")
            .add(
                " case when trash_mark <> 0 then left(state, 300) end as state_start from "
                    + history);
    if (after != null) {
      sql.add(" where ").add(database.after(false, KEY, keyOf(after)));
    }
    List<Row> rows = new ArrayList<>();
    Jdbc.lookUp(
        session,
        sql.add(" order by " + String.join(", ", KEY)).add(database.limits().first(limit)),
        row ->
            rows.add(
                new Row(
                    new Position.Version(
                        row.getString(1), row.getString(2), row.getLong(3), row.getLong(4)),
                    row.getString(5),
                    database.readTime(row, 6),
                    row.getString(7),
                    row.getString(8),
                    // A placeholder has no kind, and stays a placeholder.
                    row.getInt(9) == 0 && !row.getString(8).isEmpty(),
                    row.getLong(10),
                    deleteIn(row))));
    return rows;
  }

  /** Takes how many versions of the same time come before this one. */
  private static List<Sql.Parameter> newColumnsAndKey(
      Row row, Position.@Nullable Version predecessor, long rank) {
    List<Sql.Parameter> values = new ArrayList<>();
    values.add(Sql.value(row.changeNumber()));
    values.add(Sql.value((int) (rank / StoredVersion.BLOCK_SIZE)));
    values.add(actionOf(row, predecessor).parameter());
    values.addAll(row.key());
    return values;
  }

  /** Release 0.1.0 stored a revert like an edit, and a replace like a restore. */
  private static VersionAction actionOf(Row row, Position.@Nullable Version predecessor) {
    long mark = row.version.mark();
    long markBefore = predecessor == null ? 0 : predecessor.mark();
    return switch (row.kind) {
      case "baseline" -> VersionAction.FOUND;
      case "created" -> VersionAction.CREATED;
      default ->
          mark == markBefore
              ? VersionAction.EDITED
              : mark == 0 ? VersionAction.RESTORED : VersionAction.TRASHED;
    };
  }

  /** In release 0.1.0, an entity's last version was the record of its delete. */
  private void recordTrashed(List<Row> lastVersions) {
    String trash = model.tables().ownName(TrashTable.NAME);
    List<List<Sql.Parameter>> records = new ArrayList<>();
    for (Row row : lastVersions) {
      Delete delete = row.delete;
      if (delete != null) {
        records.add(
            List.of(
                Sql.text(row.version.id()),
                Sql.text(row.version.tenant()),
                Sql.text(row.type),
                Sql.text(delete.entityClass),
                Sql.value(row.version.mark()),
                Sql.text(delete.root),
                Sql.value((short) (delete.root.equals(row.version.id()) ? 0 : 1)),
                Sql.value(database.timeValue(row.time)),
                Sql.value(row.changeNumber()),
                Sql.text(delete.actor),
                Sql.text(delete.reason)));
      }
    }
    // An earlier attempt has left records if a backup was restored over it.
    Jdbc.batch(
        session,
        "delete from " + trash + " where entity_id = ? and tenant = ?",
        records.stream().map(record -> record.subList(0, 2)).toList());
    Jdbc.batch(
        session,
        "insert into "
            + trash
            + " (entity_id, tenant, entity_type, entity_class, trash_mark, trash_root, by_cascade, changed_at, change_number, actor, reason) values "
            + Sql.row(11),
        records);
  }

  private static @Nullable Delete deleteIn(ResultSet row) throws SQLException {
    if (row.getLong("trash_mark") == 0) {
      return null;
    }
    Matcher entityClass = ENTITY_CLASS.matcher(row.getString("state_start"));
    return new Delete(
        Objects.requireNonNullElse(row.getString("trash_root"), row.getString("entity_id")),
        entityClass.lookingAt() ? entityClass.group(1) : null,
        row.getString("actor"),
        row.getString("reason"));
  }

  /** The history of a type that was never pruned is complete from its first version on. */
  private void recordFirstVersions() {
    TreeMap<String, Instant> first = new TreeMap<>();
    for (int known = -1; known < first.size(); ) {
      known = first.size();
      Jdbc.lookUp(
          session,
          new Sql("select entity_type, changed_at from " + history)
              .add(" where entity_type > ?", Sql.text(first.isEmpty() ? "" : first.lastKey()))
              .add(" and action <> 0 order by entity_type, changed_at")
              .add(database.limits().first(1)),
          row -> first.put(row.getString(1), database.readTime(row, 2)));
    }
    TypeTable types = new TypeTable(model, session);
    first.forEach((type, time) -> types.addAbsent(List.of(type), time));
  }

  private static List<Sql.Parameter> keyOf(Position.Version version) {
    return List.of(Sql.text(version.id()), Sql.text(version.tenant()), Sql.value(version.number()));
  }
}
