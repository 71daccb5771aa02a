package dev.smartid.hibernate.internal.history.capture;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import dev.smartid.hibernate.internal.db.CaptureSql;
import dev.smartid.hibernate.internal.db.CapturedTable;
import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.db.TableName;
import dev.smartid.hibernate.internal.document.CollectionReader;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.support.Batches;
import dev.smartid.hibernate.internal.support.Json;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.model.domain.NavigableRole;
import org.jspecify.annotations.Nullable;

/**
 * Reads rows from their tables, and from the queue. The database gives a queued row its columns'
 * types again, in a derived table, so the same select and the same mappings read both.
 */
final class TableRows {
  private static final System.Logger LOG = System.getLogger(TableRows.class.getName());
  private static final int ROWS_PER_STATEMENT = 50;
  private static final int CHARACTERS_PER_STATEMENT = 1_000_000;
  private static final int MAX_SPELLINGS = 10_000;

  private final HistoryServices history;
  private final SmartModel model;
  private final Database database;
  private final SharedSessionContractImplementor session;
  private final Map<CaptureSource, Map<String, CaptureSql.ColumnCast>> casts = new HashMap<>();
  private final Map<CaptureSource, RenamedColumns> renamed = new HashMap<>();
  private final Map<SmartType, List<CaptureSource>> cascaded = new HashMap<>();
  private final Map<RowRef, RowRef> spellings = new HashMap<>();

  /** How much of a queued row is read. Each is tried if the one before fails. */
  private enum Extent {
    RENAMED,
    WHOLE,
    KEY
  }

  TableRows(HistoryServices history, SharedSessionContractImplementor session) {
    this.history = history;
    this.model = history.model();
    this.database = model.database();
    this.session = session;
  }

  /** The rows that a table has for some hundreds of entities at most. */
  List<TableRow> current(CaptureSource source, List<Object> keys, RowLock lock) {
    List<TableRow> rows = new ArrayList<>();
    Jdbc.lookUp(
        session,
        new Sql("select 0, " + selectList(source) + " from " + source.key.table() + " c where ")
            .add(source.key.in("c", keys))
            .add(database.clause(lock)),
        row -> rows.add(requireNonNull(read(source, row, TableRow.Missing.NOTHING, true))));
    return rows.stream().map(this::asStored).toList();
  }

  /**
   * Like {@link #current}, and tells which queued writes those rows already have. One statement
   * reads both, so that nothing can commit in between.
   *
   * @param entryIds a select of the entities' entries
   * @param seen gets the ids that it has selected
   */
  List<TableRow> current(CaptureSource source, List<Object> keys, Sql entryIds, Set<Long> seen) {
    List<TableRow> rows = new ArrayList<>();
    Jdbc.lookUp(
        session,
        new Sql("select smartid_entry, " + selectList(source))
            .add(" from (select 0 as smartid_entry union all ")
            .add(entryIds)
            .add(") smartid_e left join " + source.key.table() + " c on smartid_entry = 0 and (")
            .add(source.key.in("c", keys))
            .add(")"),
        row -> {
          if (row.getLong(1) == 0) {
            Optional.ofNullable(read(source, row, TableRow.Missing.NOTHING, true))
                .ifPresent(rows::add);
          } else {
            seen.add(row.getLong(1));
          }
        });
    return rows.stream().map(this::asStored).toList();
  }

  /** The rows in some entries, by the entry's id. One that names no entity is left out. */
  Map<Long, TableRow> queued(CaptureSource source, List<CaptureQueue.Entry> entries) {
    model.ensureKeyStorage(session, source.type);
    Map<Long, TableRow> rows = new HashMap<>();
    session.getJdbcCoordinator().executeBatch();
    for (List<CaptureQueue.Entry> batch :
        Batches.bySize(
            entries,
            entry -> entry.image().length() + CHARACTERS_PER_STATEMENT / ROWS_PER_STATEMENT,
            CHARACTERS_PER_STATEMENT)) {
      session.doWork(
          connection -> {
            if (!select(connection, source, batch, Extent.RENAMED, rows)) {
              for (CaptureQueue.Entry entry : batch) {
                for (Extent extent : Extent.values()) {
                  if (select(connection, source, List.of(entry), extent, rows)) {
                    break;
                  }
                }
              }
            }
          });
    }
    rows.replaceAll((id, row) -> asStored(row));
    return rows;
  }

  /**
   * The tables whose rows may go unseen when an entity is deleted: a foreign key takes them along
   * without a trigger, or they name their owner by a column that has gone with it.
   */
  List<CaptureSource> cascaded(SmartType type) {
    return cascaded.computeIfAbsent(
        type,
        absent ->
            history.capture().sourcesOf(type).stream()
                .filter(source -> !source.isRoot)
                .filter(source -> source.key.lookup() != null || cascadesUnseen(source))
                .toList());
  }

  private boolean cascadesUnseen(CaptureSource source) {
    Set<String> from =
        session.doReturningWork(
            connection -> database.capture().unseenCascades(connection, source.key.table()));
    return history.readerOf(source.type).tables().stream()
        .map(table -> SqlColumn.bare(TableName.of(table.key().table()).name()))
        .anyMatch(from::contains);
  }

  /**
   * Returns false if a value does not fit its column any more, as after a migration. It bypasses
   * Hibernate, as that failure must not end the transaction.
   */
  private boolean select(
      Connection connection,
      CaptureSource source,
      List<CaptureQueue.Entry> entries,
      Extent extent,
      Map<Long, TableRow> into)
      throws SQLException {
    if (!casts.containsKey(source)) {
      casts.put(source, database.capture().casts(connection, source.key.table()));
      renamed.put(source, new RenamedColumns(source, history.readerOf(source.type).schemas()));
    }
    RenamedColumns columns = requireNonNull(renamed.get(source));
    boolean renames = false;
    boolean whole = extent != Extent.KEY;
    List<TableRow.Missing> missing = new ArrayList<>();
    List<Map<String, @Nullable Object>> images = new ArrayList<>();
    Sql union = new Sql("");
    for (CaptureQueue.Entry entry : entries) {
      union.add(
          (missing.isEmpty() ? "select " : " union all select ")
              + missing.size()
              + " smartid_entry");
      Map<String, @Nullable Object> image = Json.read(entry.image());
      int members = image.size();
      missing.add(extent == Extent.RENAMED ? columns.rename(image) : columns.missingIn(image));
      renames |= image.size() > members;
      if (!whole) {
        CapturedTable.labelsOf(source.table.columns()).stream()
            .filter(not(SqlColumn.bareNames(source.key.names())::contains))
            .forEach(image::remove);
      }
      addColumns(union, source, image);
      images.add(image);
    }
    Sql sql =
        new Sql("select c.smartid_entry, " + selectList(source) + " from (")
            .add(afterUnion(source, union, images));
    boolean guarded = database.abortsOnError() && !connection.getAutoCommit();
    if (guarded) {
      onSavepoint(connection, "savepoint");
    }
    boolean fits = true;
    try (PreparedStatement statement = connection.prepareStatement(sql.add(") c").text())) {
      for (int i = 0; i < sql.parameters().size(); i++) {
        sql.parameters().get(i).bind(statement, i + 1, session);
      }
      Jdbc.forEach(
          statement.executeQuery(),
          row -> {
            int index = row.getInt(1);
            TableRow read = read(source, row, missing.get(index), whole);
            if (read != null) {
              into.put(entries.get(index).id(), read);
            }
          });
    } catch (SQLException e) {
      if (!isBadValue(e) && !renames) {
        throw e;
      }
      fits = false;
      if (guarded) {
        onSavepoint(connection, "rollback to savepoint");
      }
    }
    if (guarded) {
      onSavepoint(connection, "release savepoint");
    }
    // A value that was taken for a renamed column's may be of another kind altogether.
    return fits
        && !(renames && entries.stream().anyMatch(entry -> isUnreadable(into.get(entry.id()))));
  }

  private static boolean isUnreadable(@Nullable TableRow row) {
    return row != null && row.values() == null;
  }

  /** In SQL, as an XA connection refuses JDBC's own methods for savepoints. */
  private static void onSavepoint(Connection connection, String command) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(command + " smartid_queued_rows");
    }
  }

  private void addColumns(Sql sql, CaptureSource source, Map<String, @Nullable Object> image) {
    for (CapturedTable.Column column : source.table.columns()) {
      CaptureSql.ColumnCast cast = requireNonNull(casts.get(source)).get(column.label());
      sql.add(", ")
          .add(cast == null ? new Sql("null") : cast.of(image.get(column.label()), image))
          .add(" as " + column.name());
    }
  }

  private Sql afterUnion(
      CaptureSource source, Sql union, List<Map<String, @Nullable Object>> images) {
    List<String> items = new ArrayList<>(List.of("smartid_entry"));
    boolean needed = false;
    for (CapturedTable.Column column : source.table.columns()) {
      CaptureSql.ColumnCast cast = requireNonNull(casts.get(source)).get(column.label());
      String item =
          cast == null
              ? column.name()
              : cast.afterUnion(
                  column.name(),
                  images.stream().<@Nullable Object>map(image -> image.get(column.label())));
      needed |= !item.equals(column.name());
      items.add(item + " as " + column.name());
    }
    return needed
        ? new Sql("select " + String.join(", ", items) + " from (").add(union).add(") u")
        : union;
  }

  /** A data exception, a domain's constraint, or a large object that is gone. */
  private static boolean isBadValue(SQLException failure) {
    String state = String.valueOf(failure.getSQLState());
    return state.startsWith("22") || state.startsWith("23") || state.equals("42704");
  }

  private static String selectList(CaptureSource source) {
    List<String> items = new ArrayList<>();
    items.add(source.isRoot ? "c." + HiddenColumns.MARK : "0");
    items.add(source.key.list("c"));
    source.columns.forEach(column -> items.add(column.sql("c")));
    for (FieldMapping.Many many : source.collections) {
      String restriction = many.restriction();
      items.add(
          restriction == null
              ? "1"
              : "case when " + SqlColumn.qualify(restriction, "c") + " then 1 else 0 end");
    }
    return String.join(", ", items);
  }

  /** Null if the row has no key, or one that no id can hold. */
  private @Nullable TableRow read(
      CaptureSource source, ResultSet row, TableRow.Missing missing, boolean whole)
      throws SQLException {
    RowRef entity = null;
    long mark = row.getLong(2);
    try {
      Object key = source.key.read(row, 3, session);
      if (key == null) {
        return null;
      }
      source.type.idOf(key);
      entity = source.type.row(key);
      if (whole) {
        int position = 3 + source.key.size();
        Map<SqlColumn, @Nullable Object> values = new HashMap<>();
        for (SqlColumn column : source.columns) {
          values.put(column, database.readForDocument(column, row, position++, session));
        }
        Map<NavigableRole, CollectionReader.Element> elements = new HashMap<>();
        for (FieldMapping.Many many : source.collections) {
          if (row.getInt(position++) == 1) {
            elements.put(many.role(), CollectionReader.Element.of(many, values::get));
          }
        }
        return new TableRow(source, entity, mark, values, elements, missing);
      }
    } catch (RuntimeException unreadable) {
      LOG.log(System.Logger.Level.DEBUG, "Cannot read a row of " + source.key.table(), unreadable);
    }
    return entity == null ? null : new TableRow(source, entity, mark, null, Map.of(), missing);
  }

  /**
   * A foreign key may spell a key otherwise than the entity's own row does. A join finds such a
   * row, but Hibernate puts it into no collection.
   */
  private TableRow asStored(TableRow row) {
    if (spellings.size() == MAX_SPELLINGS) {
      spellings.clear();
    }
    RowRef stored =
        row.source().isRoot
            ? row.entity()
            : spellings.computeIfAbsent(row.entity(), entity -> model.asStored(session, entity));
    return stored.equals(row.entity())
        ? row
        : new TableRow(row.source(), stored, row.mark(), row.values(), Map.of(), row.missing());
  }
}
