package dev.smartid.hibernate.internal.schema;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.SmartTag;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RepeatableDdl;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.model.ComposedIdPart;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.LinkEnds;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.hibernate.boot.model.naming.Identifier;
import org.hibernate.boot.model.relational.SqlStringGenerationContext;
import org.hibernate.dialect.Dialect;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.mapping.Column;
import org.hibernate.mapping.ForeignKey;
import org.hibernate.mapping.Table;

/** Works out the statements that bring an existing database up to what the library needs. */
public final class MissingDdl {
  private final SmartModel model;

  private final SharedSessionContractImplementor session;
  private final Catalog catalog;
  private final SqlStringGenerationContext context;
  private final RepeatableDdl repeatable;
  private final List<String> ddl = new ArrayList<>();

  private MissingDdl(SmartModel model, SharedSessionContractImplementor session) {
    this.model = model;

    this.session = session;
    this.repeatable = model.database().ddl();
    this.catalog = new Catalog(model, session);
    this.context = model.factory().getSqlStringGenerationContext();
  }

  public static List<String> of(SmartModel model, SharedSessionContractImplementor session) {
    MissingDdl missing = new MissingDdl(model, session);
    List<String> drops = new ArrayList<>();
    for (SmartType type : model.types()) {
      missing.addDerivedKey(type);
      if (type.declaration().isTagLink()) {
        missing.addTags(type);
      }
      EntityTables.holdingDataOf(type.persister())
          .forEach(table -> missing.addColumns(table.table()));
      List<UniqueIndex> keys = UniqueIndex.read(model, session, type);
      keys.stream()
          .filter(key -> key.reach() == UniqueIndex.Reach.OUTDATED)
          .forEach(
              key -> {
                missing.ddl.addAll(key.successor(model, keys));
                drops.addAll(key.drop(model));
              });
    }
    model.linkTypes().forEach(link -> missing.addLinkColumns(link.key().table()));
    model.tables().ownNames().forEach(missing::addTable);
    return model.database().replacing(drops, missing.ddl.stream().distinct().toList());
  }

  /** Only the statements for the library's own tables, but for those of its entities. */
  public static List<String> ofOwnTables(
      SmartModel model, SharedSessionContractImplementor session) {
    MissingDdl missing = new MissingDdl(model, session);
    model.tables().ownNames().forEach(missing::addTable);
    return missing.ddl;
  }

  /** The statements for all of the library's indexes on a table, as if it had none. */
  public static List<String> allIndexes(
      SmartModel model, SharedSessionContractImplementor session, String table) {
    MissingDdl missing = new MissingDdl(model, session);
    missing.addIndexes(table, Set.of());
    return missing.ddl;
  }

  /** The statement that adds a column of numbers, which is 0 in the rows that exist. */
  public static String addNumberColumn(SmartModel model, String table, String name) {
    Column column =
        requireNonNull(model.tables().get(table).getColumn(Identifier.toIdentifier(name)));
    return model
        .database()
        .ddl()
        .addColumn(table, name, column.getSqlType(model.metadata()) + " default 0 not null");
  }

  /** Whether any of some statements is one that the library cannot work without. */
  public static boolean addsTableOrColumn(List<String> ddl) {
    return ddl.stream()
        .anyMatch(sql -> sql.startsWith("create table ") || sql.contains(" add column "));
  }

  /** A table that is missing altogether is the application's to create. */
  private void addColumns(String table) {
    Set<String> present = catalog.columns(table);
    for (String column : List.of(HiddenColumns.MARK, HiddenColumns.COUNTER)) {
      if (!present.isEmpty()
          && !present.contains(column)
          && model.tables().get(table).getColumns().stream()
              .anyMatch(mapped -> mapped.getName().equals(column))) {
        ddl.add(addNumberColumn(model, table, column));
      }
    }
  }

  private void addLinkColumns(String name) {
    Table table = model.tables().get(name);
    Set<String> present = catalog.columns(name);
    if (present.isEmpty()) {
      return;
    }
    boolean redefine = present.contains(ComposedIdPart.PARENT.column()) && miscomputesSource(name);
    if (redefine) {
      String schema = name.substring(0, name.lastIndexOf('.') + 1);
      for (ComposedIdPart end : ComposedIdPart.values()) {
        ddl.add("drop index if exists " + schema + LinkEnds.indexName(table.getName(), end));
      }
      ddl.add("alter table %s drop column %s".formatted(name, ComposedIdPart.PARENT.column()));
    }
    for (ComposedIdPart end : ComposedIdPart.values()) {
      Column column = linkColumn(name, end);
      if (!present.contains(end.column()) || (redefine && end == ComposedIdPart.PARENT)) {
        Dialect dialect = context.getDialect();
        String collation =
            column.getCollation() == null
                ? ""
                : " collate " + dialect.quoteCollation(column.getCollation());
        ddl.add(
            repeatable.addColumn(
                name,
                end.column(),
                column.getSqlType(model.metadata())
                    + collation
                    + dialect.generatedAs(column.getGeneratedAs())
                    + model.database().afterGeneratedAs(dialect)));
      }
    }
    addIndexes(name, redefine ? Set.of() : catalog.indexNames(name));
  }

  private Column linkColumn(String table, ComposedIdPart end) {
    return requireNonNull(
        model.tables().get(table).getColumn(Identifier.toIdentifier(end.column())));
  }

  private boolean miscomputesSource(String table) {
    String column = ComposedIdPart.PARENT.column();
    return model
        .database()
        .miscomputes(
            session,
            table,
            column,
            () -> catalog.generatedColumns(table).expressions().getOrDefault(column, ""),
            linkColumn(table, ComposedIdPart.PARENT).getGeneratedAs());
  }

  private void addDerivedKey(SmartType type) {

    for (String column : type.derivedKeyColumn()) {
      for (KeyColumns key : type.tables()) {
        String table = key.table();
        Set<String> present = catalog.columns(table);
        if (!present.isEmpty() && !present.contains(SqlColumn.bare(column))) {
          ddl.add(repeatable.addColumn(table, column, "varchar(255)"));
        }
        if (!present.isEmpty()
            && catalog.indexes(table).stream()
                .noneMatch(
                    index ->
                        index.unique()
                            && index.columns().stream()
                                .map(SqlColumn::bare)
                                .toList()
                                .equals(List.of(SqlColumn.bare(column))))) {
          ddl.add(repeatable.addUnique(table, UniqueIndex.nameForDerived(table), List.of(column)));
        }
      }
    }
  }

  private void addTags(SmartType link) {
    String name = link.key().table();
    addTable(model.requireType(SmartTag.class).key().table());
    addTable(name);
    if (catalog.columns(name).isEmpty()) {
      for (ForeignKey key : model.tables().get(name).getForeignKeys().values()) {
        addAll(
            context
                .getDialect()
                .getForeignKeyExporter()
                .getSqlCreateStrings(key, model.metadata(), context),
            statement -> repeatable.addConstraint(key.getName(), statement));
      }
    }
  }

  /** Adds one of the library's own tables. */
  private void addTable(String name) {
    if (catalog.columns(name).isEmpty()) {
      addAll(
          context
              .getDialect()
              .getTableExporter()
              .getSqlCreateStrings(model.tables().get(name), model.metadata(), context),
          repeatable::createTable);
    }
    addIndexes(name, catalog.indexNames(name));
  }

  private void addAll(String[] exported, UnaryOperator<String> madeRepeatable) {
    Arrays.stream(exported).map(madeRepeatable).forEach(ddl::add);
  }

  private void addIndexes(String name, Set<String> present) {
    Table table = model.tables().get(name);
    Dialect dialect = context.getDialect();
    table
        .getIndexes()
        .forEach(
            (indexName, index) -> {
              if (indexName.startsWith("smartid_") && !present.contains(indexName)) {
                addAll(
                    dialect
                        .getIndexExporter()
                        .getSqlCreateStrings(index, model.metadata(), context),
                    repeatable::createIndex);
              }
            });
  }
}
