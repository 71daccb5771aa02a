package dev.smartid.hibernate.internal.schema;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.model.SmartModel;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.hibernate.boot.model.naming.Identifier;
import org.hibernate.boot.model.relational.QualifiedTableName;
import org.hibernate.boot.model.relational.SqlStringGenerationContext;
import org.hibernate.dialect.Dialect;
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
   * @param columns as the catalog spells them, without those that a unique index merely includes
   * @param hasOptions whether it is unique, and says more than a list of its columns does
   */
  record Index(String name, boolean unique, List<String> columns, boolean hasOptions) {}

  /**
   * A foreign key constraint, with its names as SQL has them.
   *
   * @param table the table that has it, spelled as the mapping does if that has the table
   * @param place where the catalog has that table
   */
  public record ForeignKey(
      String name,
      String table,
      Place place,
      List<String> columns,
      List<String> referenced,
      OnDelete onDelete) {
    /** Whether it refuses a delete, rather than deleting or changing its own rows. */
    public boolean restricts() {
      return onDelete == OnDelete.REFUSE;
    }
  }

  /** What a foreign key does when a row that it refers to is deleted. */
  public enum OnDelete {
    REFUSE,
    CASCADE,

    /** It sets its columns to null, or to their defaults. */
    CLEAR;

    static OnDelete of(int deleteRule) {
      return switch (deleteRule) {
        case DatabaseMetaData.importedKeyCascade -> CASCADE;
        case DatabaseMetaData.importedKeySetNull, DatabaseMetaData.importedKeySetDefault -> CLEAR;
        default -> REFUSE;
      };
    }
  }

  /** A table as the catalog spells it. */
  public record Place(@Nullable String catalog, @Nullable String schema, String table) {}

  private interface Reader {
    void read(
        DatabaseMetaData metadata, @Nullable String catalog, @Nullable String schema, String table)
        throws SQLException;
  }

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
  Set<String> columns(String table) {
    return columns(table, false);
  }

  /** The {@link #columns} of one of the library's tables, which the mapping need not have. */
  public Set<String> columnsOfOwn(String name) {
    return columns(model.tables().ownName(name));
  }

  /** Those of the {@link #columns} that take null. */
  public Set<String> nullableColumns(String table) {
    return columns(table, true);
  }

  private Set<String> columns(String table, boolean onlyNullable) {
    Set<String> columns = new HashSet<>();
    read(
        table,
        (metadata, catalog, schema, name) ->
            metadata.getColumns(
                catalog, literally(metadata, schema), literally(metadata, name), "%"),
        row -> {
          if (!onlyNullable || row.getInt("NULLABLE") != DatabaseMetaData.columnNoNulls) {
            columns.add(SqlColumn.bare(row.getString("COLUMN_NAME")));
          }
        });
    if (!onlyNullable && !columns.isEmpty()) {
      addInvisible(table, columns);
    }
    return columns;
  }

  /** H2's driver does not list invisible columns. */
  private void addInvisible(String table, Set<String> columns) {
    String select = model.database().invisibleColumns();
    if (select != null) {
      read(
          table,
          (metadata, catalog, schema, name) -> {
            try (PreparedStatement statement = metadata.getConnection().prepareStatement(select)) {
              statement.setString(1, schema == null ? catalog : schema);
              statement.setString(2, name);
              Jdbc.forEach(
                  statement.executeQuery(), row -> columns.add(SqlColumn.bare(row.getString(1))));
            }
          });
    }
  }

  public GeneratedColumns generatedColumns(String table) {
    Place place =
        session.doReturningWork(
            connection -> placeOf(table, currentPlace(connection), connection.getMetaData()));
    Map<String, String> expressions = new HashMap<>();
    Jdbc.lookUp(
        session,
        new Sql("")
            .add(
                model.database().generatedColumns(),
                Sql.text(place.schema == null ? place.catalog : place.schema),
                Sql.text(place.table)),
        row -> expressions.put(SqlColumn.bare(row.getString(1)), row.getString(2)));
    return new GeneratedColumns(expressions);
  }

  /** Whether what the mapping takes for a table is a view. */
  public boolean isView(String table) {
    List<String> kinds = new ArrayList<>();
    read(
        table,
        (metadata, catalog, schema, name) ->
            metadata.getTables(
                catalog, literally(metadata, schema), literally(metadata, name), null),
        row -> kinds.add(row.getString("TABLE_TYPE")));
    return kinds.stream().anyMatch(kind -> kind.contains("VIEW"));
  }

  /** The foreign keys that lead to a table, from any other, mapped or not. */
  public List<ForeignKey> foreignKeysTo(String table) {
    return foreignKeysTo(
        session.<Place>doReturningWork(
            connection -> placeOf(table, currentPlace(connection), connection.getMetaData())));
  }

  /** The same for a table that need not be mapped. */
  public List<ForeignKey> foreignKeysTo(Place table) {
    Dialect dialect = session.getJdbcServices().getDialect();
    Map<Place, String> mapped = new HashMap<>();
    Map<List<?>, ForeignKey> keys = new LinkedHashMap<>();
    session.doWork(
        connection -> {
          DatabaseMetaData metadata = connection.getMetaData();
          Place current = currentPlace(connection);
          for (String other : model.tables().names()) {
            mapped.put(placeOf(other, current, metadata), other);
          }
          Jdbc.forEach(
              metadata.getExportedKeys(table.catalog, table.schema, table.table),
              row -> {
                String otherCatalog = row.getString("FKTABLE_CAT");
                Place place =
                    new Place(
                        otherCatalog == null ? table.catalog : otherCatalog,
                        row.getString("FKTABLE_SCHEM"),
                        row.getString("FKTABLE_NAME"));
                String qualified =
                    dialect.toQuotedIdentifier(place.schema == null ? place.catalog : place.schema)
                        + "."
                        + dialect.toQuotedIdentifier(place.table);
                String constraint = row.getString("FK_NAME");
                OnDelete onDelete = OnDelete.of(row.getInt("DELETE_RULE"));
                ForeignKey key =
                    keys.computeIfAbsent(
                        List.of(place, constraint),
                        absent ->
                            new ForeignKey(
                                constraint,
                                mapped.getOrDefault(place, qualified),
                                place,
                                new ArrayList<>(),
                                new ArrayList<>(),
                                onDelete));
                key.columns.add(dialect.toQuotedIdentifier(row.getString("FKCOLUMN_NAME")));
                key.referenced.add(dialect.toQuotedIdentifier(row.getString("PKCOLUMN_NAME")));
              });
        });
    return List.copyOf(keys.values());
  }

  /** The indexes of a table, but for partial ones and those over expressions. */
  List<Index> indexes(String table) {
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
                name, new Index(name, !row.getBoolean("NON_UNIQUE"), new ArrayList<>(), false));
            requireNonNull(indexes.get(name)).columns.add(column.replace("\"", ""));
          }
        });
    indexes.values().removeIf(index -> special.contains(index.name));
    readOptions(table, indexes);
    return List.copyOf(indexes.values());
  }

  /** The bare names of all indexes of a table, partial ones too. */
  public Set<String> indexNames(String table) {
    Set<String> names = new HashSet<>();
    if (!columns(table).isEmpty()) {
      read(
          table,
          (metadata, catalog, schema, name) ->
              metadata.getIndexInfo(catalog, schema, name, false, true),
          row -> names.add(SqlColumn.bare(String.valueOf(row.getString("INDEX_NAME")))));
    }
    return names;
  }

  /** Corrects the unique indexes, as JDBC has no options, and takes included columns for keys. */
  private void readOptions(String table, Map<String, Index> indexes) {
    Map<String, Integer> keySizes = new HashMap<>();
    read(
        table,
        (metadata, catalog, schema, name) ->
            keySizes.putAll(
                model
                    .database()
                    .indexesWithOptions(metadata.getConnection(), table, schema, name)));
    keySizes.forEach(
        (name, size) ->
            indexes.computeIfPresent(
                name,
                (same, index) ->
                    new Index(name, true, index.columns.stream().limit(size).toList(), true)));
  }

  /**
   * Whether these columns, as {@link SqlColumn#bare} has them, are the table's primary key or the
   * target of a foreign key, mapped or not.
   */
  boolean identifiesRows(String table, Set<String> columns) {
    Set<String> primary = new HashSet<>();
    read(
        table,
        DatabaseMetaData::getPrimaryKeys,
        row -> primary.add(SqlColumn.bare(row.getString("COLUMN_NAME"))));
    Map<String, Set<String>> targets = new HashMap<>();
    read(
        table,
        DatabaseMetaData::getExportedKeys,
        row ->
            targets
                .computeIfAbsent(
                    String.join(
                        ".",
                        row.getString("FKTABLE_CAT"),
                        row.getString("FKTABLE_SCHEM"),
                        row.getString("FKTABLE_NAME"),
                        row.getString("FK_NAME")),
                    foreignKey -> new HashSet<>())
                .add(SqlColumn.bare(row.getString("PKCOLUMN_NAME"))));
    return primary.equals(columns) || targets.containsValue(columns);
  }

  /** The schema of a table as SQL names it, with a dot, or nothing. */
  public static String schemaPrefix(SmartModel model, String table) {
    Identifier schema = nameOf(model, table).getSchemaName();
    return schema == null
        ? ""
        : schema.render(model.factory().getJdbcServices().getDialect()) + ".";
  }

  /** A table's name, with the default catalog and schema filled in. */
  private static QualifiedTableName nameOf(SmartModel model, String table) {
    SqlStringGenerationContext context = model.factory().getSqlStringGenerationContext();
    QualifiedTableName name = model.tables().qualifiedName(table);
    return new QualifiedTableName(
        context.catalogWithDefault(name.getCatalogName()),
        context.schemaWithDefault(name.getSchemaName()),
        name.getTableName());
  }

  /** The name of the unique constraint that an index stands for, or else its own. */
  String constraintOf(Index index) {
    List<String> names = new ArrayList<>(List.of(index.name));
    String select = model.database().constraintOfIndex();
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
    read(
        table,
        (metadata, catalog, schema, name) ->
            Jdbc.forEach(lookup.open(metadata, catalog, schema, name), handler));
  }

  private void read(String table, Reader reader) {
    session.doWork(
        connection -> {
          Place place = placeOf(table, currentPlace(connection), connection.getMetaData());
          reader.read(connection.getMetaData(), place.catalog, place.schema, place.table);
        });
  }

  private static Place currentPlace(Connection connection) throws SQLException {
    return new Place(connection.getCatalog(), connection.getSchema(), "");
  }

  private Place placeOf(String table, Place current, DatabaseMetaData metadata)
      throws SQLException {
    QualifiedTableName name = nameOf(model, table);
    if (!metadata.storesUpperCaseIdentifiers() && !metadata.storesLowerCaseIdentifiers()) {
      // Hibernate expects capitals of H2 even under DATABASE_TO_UPPER=FALSE.
      return new Place(
          name.getCatalogName() == null ? current.catalog : name.getCatalogName().getText(),
          name.getSchemaName() == null ? current.schema : name.getSchemaName().getText(),
          name.getTableName().getText());
    }
    IdentifierHelper names = session.getJdbcServices().getJdbcEnvironment().getIdentifierHelper();
    return new Place(
        name.getCatalogName() == null
            ? current.catalog
            : names.toMetaDataCatalogName(name.getCatalogName()),
        name.getSchemaName() == null
            ? current.schema
            : names.toMetaDataSchemaName(name.getSchemaName()),
        names.toMetaDataObjectName(name.getTableName()));
  }
}
