package dev.smartid.hibernate.internal.schema;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.sql.Jdbc;
import dev.smartid.hibernate.internal.sql.Sql;
import dev.smartid.hibernate.internal.sql.SqlColumn;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.hibernate.boot.model.relational.QualifiedTableName;
import org.hibernate.boot.model.relational.SqlStringGenerationContext;
import org.hibernate.engine.jdbc.env.spi.IdentifierHelper;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** Reads the definition of the application's tables from the database. */
public final class Catalog {
  private final SmartModel model;
  private final SharedSessionContractImplementor session;

  /**
   * An index over plain columns.
   *
   * @param columns as the catalog spells them
   */
  public record Index(String name, boolean unique, List<String> columns) {}

  private interface Lookup {
    ResultSet open(
        DatabaseMetaData metadata, @Nullable String catalog, @Nullable String schema, String table)
        throws SQLException;
  }

  public Catalog(SmartModel model, SharedSessionContractImplementor session) {
    this.model = model;
    this.session = session;
  }

  /** The columns of a table, as {@link SqlColumn#bare} has them. Empty if it does not exist. */
  public Set<String> columns(String table) {
    Set<String> columns = new HashSet<>();
    read(
        table,
        (metadata, catalog, schema, name) ->
            metadata.getColumns(
                catalog, literally(metadata, schema), literally(metadata, name), "%"),
        row -> columns.add(SqlColumn.bare(row.getString("COLUMN_NAME"))));
    return columns;
  }

  /** The indexes of a table, but for partial ones and those over expressions. */
  public List<Index> indexes(String table) {
    Set<String> plain = columns(table);
    if (plain.isEmpty()) {
      return List.of();
    }
    Map<String, Index> indexes = new TreeMap<>();
    Set<String> special = new HashSet<>();
    read(
        table,
        (metadata, catalog, schema, name) ->
            metadata.getIndexInfo(catalog, schema, name, false, true),
        row -> {
          String name = row.getString("INDEX_NAME");
          String column = row.getString("COLUMN_NAME");
          if (column == null
              || !plain.contains(SqlColumn.bare(column))
              || row.getString("FILTER_CONDITION") != null) {
            special.add(name);
          } else {
            indexes.putIfAbsent(
                name, new Index(name, !row.getBoolean("NON_UNIQUE"), new ArrayList<>()));
            requireNonNull(indexes.get(name)).columns.add(column.replace("\"", ""));
          }
        });
    return indexes.values().stream().filter(index -> !special.contains(index.name)).toList();
  }

  /** A table's name, with the default catalog and schema filled in. */
  static QualifiedTableName nameOf(SmartModel model, String table) {
    SqlStringGenerationContext context = model.factory().getSqlStringGenerationContext();
    QualifiedTableName name = model.mappedTable(table).getQualifiedTableName();
    return new QualifiedTableName(
        context.catalogWithDefault(name.getCatalogName()),
        context.schemaWithDefault(name.getSchemaName()),
        name.getTableName());
  }

  /** The name of the unique constraint that an index stands for, or else its own. */
  String constraintOf(Index index) {
    List<String> names = new ArrayList<>(List.of(index.name));
    String select = model.flavor().constraintOfIndex();
    if (select != null) {
      Jdbc.query(
          session,
          new Sql("").add(select, Sql.value(index.name)),
          row -> names.set(0, row.getString(1)));
    }
    return names.get(0);
  }

  private static @Nullable String literally(DatabaseMetaData metadata, @Nullable String name)
      throws SQLException {
    return name == null ? null : name.replace("_", metadata.getSearchStringEscape() + "_");
  }

  private void read(String table, Lookup lookup, Jdbc.RowHandler handler) {
    QualifiedTableName name = nameOf(model, table);
    IdentifierHelper names = session.getJdbcServices().getJdbcEnvironment().getIdentifierHelper();
    session.doWork(
        connection -> {
          String catalog =
              name.getCatalogName() == null
                  ? connection.getCatalog()
                  : names.toMetaDataCatalogName(name.getCatalogName());
          String schema =
              name.getSchemaName() == null
                  ? connection.getSchema()
                  : names.toMetaDataSchemaName(name.getSchemaName());
          try (ResultSet rows =
              lookup.open(
                  connection.getMetaData(),
                  catalog,
                  schema,
                  names.toMetaDataObjectName(name.getTableName()))) {
            while (rows.next()) {
              handler.accept(rows);
            }
          }
        });
  }
}
