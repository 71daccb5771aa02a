package dev.smartid.hibernate.internal.history.store;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.SelectBatch;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.CollectionReader;
import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.document.DocumentSchemaBuilder;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.document.LargeField;
import dev.smartid.hibernate.internal.document.SplitDocument;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.model.Tenants;
import java.lang.reflect.Modifier;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.persister.entity.SingleTableEntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Reads rows of one type as documents. It goes to the database and not to the entities, so that a
 * version holds what the row holds: defaults, rounding, converted values and others' changes.
 */
public final class RowReader {
  private final SmartType type;
  private final Database database;
  private final Map<EntityPersister, DocumentSchema> schemas = new LinkedHashMap<>();
  private final Map<String, KeyColumns> tableKeys;
  private final @Nullable SqlColumn discriminator;
  private final List<Select> selects = new ArrayList<>();

  /** For each class, the statement that names only its own tables. */
  private final IdentityHashMap<DocumentSchema, Select> ownSelects = new IdentityHashMap<>();

  /**
   * A key column of each secondary table that the documents use. An entity may have no row there.
   */
  private final List<SqlColumn> secondaryKeys;

  private final List<FieldMapping.Many> collections;
  private final Map<String, LargeField.Layout> layouts = new HashMap<>();
  private final RowSizes sizes;

  /**
   * A row as the database has it now.
   *
   * @param document in the form that is stored
   * @param texts those of its large fields that have been read, by path
   */
  public record Row(
      RowRef ref,
      DocumentSchema schema,
      String tenant,
      long mark,
      long counter,
      String document,
      Map<String, String> texts) {
    /** The document with the large fields that have been read. */
    public String whole() {
      return new SplitDocument(document, texts).join();
    }
  }

  /** A row without its collections, before it is encoded. */
  public record Values(
      RowRef ref,
      Object key,
      DocumentSchema schema,
      String tenant,
      long mark,
      long counter,
      Map<SqlColumn, @Nullable Object> columns) {}

  /**
   * The statement for a whole hierarchy or, with a table per class, for one class.
   *
   * @param list what it selects
   * @param joins the tables besides that of its key
   */
  private record Select(
      String list,
      String joins,
      KeyColumns key,
      List<SqlColumn> columns,
      @Nullable DocumentSchema schema) {}

  /**
   * A table that has at most one row for an entity, and what the documents take from it.
   *
   * @param schema the class of all its rows, with a table per class
   */
  public record Table(KeyColumns key, List<SqlColumn> columns, @Nullable DocumentSchema schema) {}

  public RowReader(SmartModel model, SmartType type) {
    this.type = type;
    this.database = model.database();
    EntityPersister root = type.persister();
    EntityTables.classesOf(root)
        .forEach(entity -> schemas.put(entity, new DocumentSchemaBuilder(model, entity).build()));
    tableKeys = EntityTables.keysOf(root);
    List<String> classTables = schemas.keySet().stream().map(EntityTables::ownTable).toList();
    secondaryKeys =
        EntityTables.isTablePerClass(root)
            ? List.of()
            : schemas.values().stream()
                .flatMap(DocumentSchema::columns)
                .map(SqlColumn::table)
                .distinct()
                .filter(table -> !classTables.contains(table))
                .map(table -> requireNonNull(tableKeys.get(table)).columns().get(0))
                .toList();
    discriminator =
        root.hasSubclasses()
                && (root instanceof SingleTableEntityPersister
                    || root.getDiscriminatorMapping().hasPhysicalColumn())
            ? SqlColumn.of(root.getDiscriminatorMapping())
            : null;
    if (EntityTables.isTablePerClass(root)) {
      schemas.forEach(
          (entity, schema) ->
              Optional.ofNullable(tableKeys.get(EntityTables.ownTable(entity)))
                  .map(key -> select(key, schema.columns(), schema))
                  .ifPresent(
                      select -> {
                        selects.add(select);
                        ownSelects.put(schema, select);
                      }));
    } else {
      Stream<SqlColumn> telling =
          discriminator != null || !root.hasSubclasses()
              ? Stream.ofNullable(discriminator)
              : tableKeys.values().stream().map(key -> key.columns().get(0));
      selects.add(
          select(
              type.key(),
              Stream.concat(
                  schemas.values().stream().flatMap(DocumentSchema::columns),
                  Stream.concat(telling, secondaryKeys.stream())),
              null));
      schemas
          .values()
          .forEach(schema -> ownSelects.put(schema, select(type.key(), schema.columns(), schema)));
    }
    collections =
        schemas.values().stream()
            .flatMap(schema -> schema.collections().stream())
            .distinct()
            .toList();
    collections.forEach(
        many ->
            layouts.put(
                many.path(), many.isOrdered() ? LargeField.Layout.LIST : LargeField.Layout.SET));
    sizes = new RowSizes(model, schemas.values());
  }

  /** The root's first. */
  public Collection<DocumentSchema> schemas() {
    return schemas.values();
  }

  public DocumentSchema schemaOf(EntityPersister entity) {
    return requireNonNull(schemas.get(entity));
  }

  /** The collections that any class of the type owns. */
  public List<FieldMapping.Many> collections() {
    return collections;
  }

  /** The tables that documents are read from, apart from those of collections. */
  public List<Table> tables() {
    List<Table> tables = new ArrayList<>();
    for (Select select : selects) {
      Map<String, List<SqlColumn>> byTable = new LinkedHashMap<>();
      byTable.put(select.key.table(), new ArrayList<>());
      for (SqlColumn column : select.columns) {
        byTable
            .computeIfAbsent(
                select.schema == null ? column.table() : select.key.table(),
                absent -> new ArrayList<>())
            .add(column);
      }
      byTable.forEach(
          (name, columns) ->
              tables.add(
                  new Table(
                      name.equals(select.key.table())
                          ? select.key
                          : requireNonNull(tableKeys.get(name)),
                      columns,
                      select.schema)));
    }
    return tables;
  }

  /**
   * Encodes a row from the values of its {@link #tables} and its collections.
   *
   * @param schema that of its table, if that has one
   * @return null if its class is abstract, as between the inserts into a hierarchy's tables
   */
  public @Nullable Row encode(
      RowRef ref, @Nullable DocumentSchema schema, long mark, FieldMapping.Source source) {
    DocumentSchema own = schema != null ? schema : schemaOf(source);
    if (Modifier.isAbstract(own.persister().getMappedClass().getModifiers())) {
      return null;
    }
    SplitDocument document = split(own.encode(source));
    return new Row(ref, own, tenantOf(source), mark, 0, document.state(), document.texts());
  }

  /** The tenant of a row, as the history stores it. */
  public String tenantOf(FieldMapping.Source row) {
    SqlColumn tenant = type.tenant();
    return tenant == null
        ? Tenants.SHARED
        : String.valueOf(tenant.mapping().convertToDomainValue(row.column(tenant)));
  }

  /** Splits rows into batches that fit a statement, and memory. It keeps their order. */
  public void forEachBatch(
      SharedSessionContractImplementor session, List<RowRef> rows, Consumer<List<RowRef>> work) {
    Sql.chunks(rows).forEach(chunk -> sizes.batches(session, chunk).forEach(work));
  }

  /** Whether the type has neither long columns nor collections. */
  public boolean hasSmallRows() {
    return sizes.areSmall();
  }

  /** Reads those of a batch of rows that exist, with all their collections. */
  public List<Row> read(SharedSessionContractImplementor session, List<Object> keys, RowLock lock) {
    SelectBatch batch = new SelectBatch(session);
    List<Values> found = select(batch, selects, keys, lock);
    batch.run();
    RowEncoder encoder = encoder(session, lock);
    encoder.selectCollections(batch, found, row -> Map.of());
    batch.run();
    return found.stream().map(encoder::toRow).toList();
  }

  /** Adds the selects of some rows to a batch. The list is filled when that runs. */
  public List<Values> select(SelectBatch batch, List<Object> keys) {
    return select(batch, selects, keys, RowLock.NONE);
  }

  /**
   * Like {@link #select}, but locks the rows as an update would, and reads them as they are once
   * they are locked.
   *
   * @param optional how to read secondary rows that the snapshot lacks
   */
  public List<Values> selectLocking(SelectBatch batch, List<Object> keys, RowLock optional) {
    if (isOneTable()) {
      return select(batch, selects, keys, RowLock.UPDATE);
    }
    if (database.readsLagBehindWrites()) {
      return lockByClass(batch, keys, optional);
    }
    // A select that waits for a lock on one table sees the others as they were before.
    lock(batch, keys);
    return select(batch, selects, keys, RowLock.NONE);
  }

  /** What adds the collections to some rows, reading them with the given lock. */
  public RowEncoder encoder(SharedSessionContractImplementor session, RowLock lock) {
    return new RowEncoder(this, new CollectionReader(session, database, lock));
  }

  /** A row as one of its versions has it, with the texts of some large fields filled in. */
  public Row asIn(Row row, StoredVersion version, SplitDocument document) {
    SplitDocument split = split(document.join());
    return new Row(
        row.ref, row.schema, row.tenant, version.mark(), row.counter, split.state(), split.texts());
  }

  /** A document of the type, in the form that is stored. */
  public SplitDocument split(String document) {
    return SplitDocument.of(document, layouts);
  }

  /** Whether a row, apart from its collections, is in one table. */
  public boolean isOneTable() {
    return selects.size() == 1 && selects.get(0).joins.isEmpty();
  }

  /** Whether documents hold collections, or columns of secondary tables. */
  public boolean hasOptionalRows() {
    return !collections.isEmpty() || !secondaryKeys.isEmpty();
  }

  private void lock(SelectBatch batch, List<Object> keys) {
    type.byTable(batch.session(), keys).forEach((table, own) -> lock(batch, table, own));
  }

  private void lock(SelectBatch batch, KeyColumns table, List<Object> keys) {
    if (!keys.isEmpty()) {
      batch.add(
          new Sql("select 1 from " + table.table() + " t0" + database.primaryKeyHint())
              .add(where(table, keys, RowLock.UPDATE)),
          row -> {});
    }
  }

  /**
   * A locking read of a table that lacks the row would lock a gap, so each row is read from the
   * tables that the snapshot has it in. Two transactions must still lock their rows in the same
   * order.
   */
  private List<Values> lockByClass(SelectBatch batch, List<Object> keys, RowLock optional) {
    List<Values> inSnapshot = select(batch, keys);
    batch.run();
    Map<Object, List<Select>> own = new HashMap<>();
    for (Values values : inSnapshot) {
      DocumentSchema schema = values.schema;
      List<String> absent =
          secondaryKeys.stream()
              .filter(key -> optional == RowLock.NONE && values.columns.get(key) == null)
              .map(SqlColumn::table)
              .toList();
      Stream<SqlColumn> present =
          schema.columns().filter(column -> !absent.contains(column.table()));
      own.put(
          values.key,
          List.of(
              absent.isEmpty()
                  ? requireNonNull(ownSelects.get(schema))
                  : select(type.key(), present, schema)));
    }
    Map<List<Select>, List<Object>> bySelects = new LinkedHashMap<>();
    keys.forEach(
        key ->
            bySelects
                .computeIfAbsent(own.getOrDefault(key, selects), absent -> new ArrayList<>())
                .add(key));
    if (bySelects.size() > 1) {
      lock(batch, keys);
    }
    List<Values> found = new ArrayList<>();
    bySelects.forEach((some, group) -> select(batch, some, group, RowLock.UPDATE, found));
    return found;
  }

  private List<Values> select(
      SelectBatch batch, List<Select> some, List<Object> keys, RowLock lock) {
    List<Values> found = new ArrayList<>();
    select(batch, some, keys, lock, found);
    return found;
  }

  private void select(
      SelectBatch batch, List<Select> some, List<Object> keys, RowLock lock, List<Values> found) {
    for (Select select : some) {
      String hint = lock == RowLock.NONE ? "" : database.primaryKeyHint();
      batch.add(
          new Sql(select.list + " from " + select.key.table() + " t0" + hint + select.joins)
              .add(where(select.key, keys, lock)),
          row -> found.add(valuesOf(select, row, batch.session())));
    }
  }

  /** Rows are locked in the order of their keys. */
  private Sql where(KeyColumns key, List<Object> keys, RowLock lock) {
    return new Sql(" where ")
        .add(key.in("t0", keys))
        .add(lock == RowLock.UPDATE && keys.size() > 1 ? " order by " + key.list("t0") : "")
        .add(database.clause(lock, "t0"));
  }

  private Values valuesOf(Select select, ResultSet row, SharedSessionContractImplementor session)
      throws SQLException {
    Object key = requireNonNull(select.key.read(row, 3, session));
    Map<SqlColumn, @Nullable Object> values = new HashMap<>(2 * select.columns.size());
    for (int i = 0; i < select.columns.size(); i++) {
      SqlColumn column = select.columns.get(i);
      values.put(column, database.readForDocument(column, row, 3 + select.key.size() + i, session));
    }
    return new Values(
        type.row(key),
        key,
        select.schema != null ? select.schema : schemaOf(values::get),
        tenantOf(values::get),
        row.getLong(1),
        row.getLong(2),
        values);
  }

  private DocumentSchema schemaOf(FieldMapping.Source values) {
    EntityPersister entity = type.persister();
    if (discriminator != null) {
      entity =
          entity
              .getDiscriminatorMapping()
              .resolveDiscriminatorValue(values.column(discriminator))
              .getIndicatedEntity()
              .getEntityPersister();
    } else if (entity.hasSubclasses()) {
      for (EntityPersister subclass : schemas.keySet()) { // the last one with a row is the deepest
        if (values.column(
                requireNonNull(tableKeys.get(EntityTables.ownTable(subclass))).columns().get(0))
            != null) {
          entity = subclass;
        }
      }
    }
    return schemaOf(entity);
  }

  private Select select(KeyColumns key, Stream<SqlColumn> wanted, @Nullable DocumentSchema only) {
    List<SqlColumn> columns =
        Stream.concat(wanted, Stream.ofNullable(type.tenant())).distinct().toList();
    List<String> tables =
        Stream.concat(
                Stream.of(key.table()),
                EntityTables.isTablePerClass(type.persister())
                    ? Stream.empty()
                    : columns.stream().map(SqlColumn::table))
            .distinct()
            .toList();
    Function<IntFunction<String>, String> list =
        aliases ->
            Stream.concat(
                    Stream.of(
                        aliases.apply(0) + "." + HiddenColumns.MARK,
                        aliases.apply(0) + "." + HiddenColumns.COUNTER,
                        key.list(aliases.apply(0))),
                    columns.stream()
                        .map(
                            column ->
                                column.sql(
                                    aliases.apply(Math.max(0, tables.indexOf(column.table()))))))
                .collect(joining(", "));
    StringBuilder sql = new StringBuilder();
    for (int i = 1; i < tables.size(); i++) {
      sql.append(" left join ")
          .append(tables.get(i))
          .append(" t")
          .append(i)
          .append(" on ")
          .append(requireNonNull(tableKeys.get(tables.get(i))).joins("t" + i, key, "t0"));
    }
    return new Select(
        "select " + list.apply(table -> "t" + table), sql.toString(), key, columns, only);
  }
}
