package dev.smartid.hibernate.internal.history.past;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowSets;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.TableColumn;
import dev.smartid.hibernate.internal.history.past.TableLayout.Row;
import dev.smartid.hibernate.internal.history.read.PastEntity;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * For one table, the keys of some changed entities and the rows that they had, in a form that SQL
 * can read. A few are written into the statement, and many into temporary tables.
 */
final class ChangedRows {
  /** The most values that are written into a statement if there can be a temporary table. */
  private static final int FEW = 1_500;

  /** The most if there cannot. Drivers take some tens of thousands of parameters. */
  private static final int MANY = 20_000;

  /** How many values one insert takes. */
  private static final int BATCH = 5_000;

  /** So many characters of a document count as one more value. */
  private static final int CHARACTERS = 200;

  private final PastView view;
  private final SharedSessionContractImplementor session;
  private final Database database;
  private final TableLayout layout;
  private final List<TableColumn> columns;
  private final List<Object> keys = new ArrayList<>();
  private final List<Row> rows = new ArrayList<>();
  private long size;
  private int spilledKeys;
  private boolean empty = true;
  private @Nullable String keyTable;
  private @Nullable String rowTable;

  /** Takes the columns that statements may ask for. */
  ChangedRows(PastView view, TableLayout layout, List<TableColumn> columns) {
    this.view = view;
    this.session = view.session();
    this.database = view.database();
    this.layout = layout;
    this.columns = columns;
  }

  void add(PastEntity entity) {
    empty = false;
    keys.add(entity.row().key());
    size += layout.type().key().size() + entity.size() / CHARACTERS;
    if (entity.document() != null) {
      for (Row row : layout.rowsOf(entity, view.referencedColumns()::newRow)) {
        rows.add(row);
        size += columns.size();
        spillAbove(rowTable == null ? FEW : BATCH);
      }
    }
    spillAbove(rowTable == null ? FEW : BATCH);
  }

  /** Comes after the last entity. */
  ChangedRows finish() {
    if (keyTable != null && rowTable != null) {
      spillAbove(-1);
      view.temporaryTables().filled(keyTable);
      view.temporaryTables().filled(rowTable);
    }
    return this;
  }

  /** Keeps the rows for later statements. See {@link TemporaryTables#hold}. */
  void holdFor(Object reader) {
    if (keyTable != null && rowTable != null) {
      view.temporaryTables().hold(keyTable, reader);
      view.temporaryTables().hold(rowTable, reader);
    }
  }

  boolean isEmpty() {
    return empty;
  }

  /** The condition that a row of today belongs to one of the entities. */
  Sql replaces(String alias) {
    KeyColumns owner = layout.owner();
    if (keyTable == null) {
      return new Sql("(").add(owner.in(alias, keys)).add(")");
    }
    KeyColumns key = layout.type().key();
    return new Sql(
        "exists (select 1 from %s smartid_k where %s)"
            .formatted(view.temporaryTables().use(keyTable), key.joins("smartid_k", owner, alias)));
  }

  /** A table with at least some columns of the rows, and their {@link RowSets#NUMBER}. */
  Sql table(List<TableColumn> wanted) {
    if (rowTable != null) {
      return new Sql(view.temporaryTables().use(rowTable));
    }
    List<List<Sql>> cells = rows.stream().map(row -> cellsOf(row, wanted)).toList();
    return new Sql("(").add(database.rowSets().select(layout.table(), wanted, cells)).add(")");
  }

  private static List<Sql> cellsOf(Row row, List<TableColumn> wanted) {
    List<Sql> cells = new ArrayList<>();
    wanted.forEach(column -> cells.add(row.cells().getOrDefault(column.bare(), new Sql("null"))));
    cells.add(new Sql(Integer.toString(row.number())));
    return cells;
  }

  private void spillAbove(int limit) {
    if (size <= limit) {
      return;
    }
    if (rowTable == null) {
      createTables();
    }
    if (keyTable != null && rowTable != null) {
      KeyColumns key = layout.type().key();
      insert(
          keyTable,
          keys.stream()
              .map(
                  one ->
                      List.of(
                          new Sql("?" + ",?".repeat(key.size() - 1)).bind(key.parameters(one)),
                          new Sql(Integer.toString(spilledKeys++))))
              .toList());
      insert(rowTable, rows.stream().map(row -> cellsOf(row, columns)).toList());
      keys.clear();
      rows.clear();
      size = 0;
    } else if (size > MANY && keys.size() + rows.size() > 2) {
      throw new HistoryUnavailableException(
          layout.type().name(),
          "So many rows of %s have changed since %s that they need a temporary table, and the database creates none: %s. Use a connection that may create one, or ask for a later time."
              .formatted(layout.table(), view.time(), view.temporaryTables().obstacle()));
    }
  }

  private void createTables() {
    TemporaryTables tables = view.temporaryTables();
    List<String> key = layout.type().key().names();
    Optional<String> created =
        tables.create(
            layout.table(),
            columns.stream().map(TableColumn::name).toList(),
            layout.owner().names());
    keyTable =
        created.flatMap(first -> tables.create(layout.type().source(), key, key)).orElse(null);
    rowTable = keyTable == null ? null : created.orElseThrow();
  }

  private void insert(String table, List<List<Sql>> values) {
    if (!values.isEmpty()) {
      Jdbc.update(
          session,
          new Sql("insert into " + table + " values ")
              .list(values.stream().map(row -> new Sql("(").list(row).add(")")).toList()));
    }
  }
}
