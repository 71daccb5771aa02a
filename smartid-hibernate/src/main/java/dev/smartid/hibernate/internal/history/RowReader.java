package dev.smartid.hibernate.internal.history;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.sql.Jdbc;
import dev.smartid.hibernate.internal.sql.RowLock;
import dev.smartid.hibernate.internal.sql.Sql;
import dev.smartid.hibernate.internal.sql.SqlColumn;
import dev.smartid.hibernate.internal.sql.SqlFlavor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Reads rows of one type as documents. It goes to the database and not to the entities, so that a
 * version holds what the row holds: defaults, rounding, converted values and others' changes.
 */
final class RowReader {
  private final SmartType type;
  private final SqlFlavor flavor;
  private final Map<EntityPersister, Shape> shapes = new LinkedHashMap<>();
  private final Map<String, SqlColumn> tableKeys;
  private final @Nullable SqlColumn discriminator;
  private final List<SqlColumn> columns;

  /** A row as the database has it now. */
  record Row(RowRef ref, Shape shape, long mark, long counter, String document) {}

  private record Values(
      Object key, long mark, long counter, Map<SqlColumn, @Nullable Object> columns) {}

  RowReader(SmartModel model, SmartType type) {
    this.type = type;
    this.flavor = model.flavor();
    EntityPersister root = type.persister();
    EntityTables.classesOf(root)
        .forEach(entity -> shapes.put(entity, new ShapeBuilder(model, entity).build()));
    tableKeys = EntityTables.keysOf(root);
    discriminator =
        root.hasSubclasses() && root.getDiscriminatorMapping().hasPhysicalColumn()
            ? SqlColumn.of(root.getDiscriminatorMapping())
            : null;
    Set<SqlColumn> all = new LinkedHashSet<>();
    shapes
        .values()
        .forEach(
            shape -> shape.members().forEach(member -> member.part().columns().forEach(all::add)));
    if (discriminator != null) {
      all.add(discriminator);
    } else if (root.hasSubclasses()) {
      all.addAll(tableKeys.values());
    }
    columns = List.copyOf(all);
  }

  java.util.Collection<Shape> shapes() {
    return shapes.values();
  }

  Shape shapeOf(EntityPersister entity) {
    return requireNonNull(shapes.get(entity));
  }

  /** Reads those of the rows that exist. The keys must fit one statement. */
  List<Row> read(SharedSessionContractImplementor session, List<Object> keys, RowLock lock) {
    List<Values> rows = new ArrayList<>();
    Jdbc.query(
        session,
        select(keys, lock),
        row -> {
          Map<SqlColumn, @Nullable Object> values = new HashMap<>();
          Object key = requireNonNull(type.key().read(row, 1, session));
          for (int i = 0; i < columns.size(); i++) {
            values.put(columns.get(i), columns.get(i).read(row, i + 4, session));
          }
          rows.add(new Values(key, row.getLong(2), row.getLong(3), values));
        });
    CollectionReader collections = new CollectionReader(session, keys, flavor.clause(lock));
    return rows.stream().map(values -> toRow(values, collections)).toList();
  }

  private Row toRow(Values values, CollectionReader collections) {
    Shape shape = shapeOf(values.columns);
    String document =
        shape.encode(
            new Part.Source() {
              @Override
              public @Nullable Object column(SqlColumn column) {
                return values.columns.get(column);
              }

              @Override
              public List<@Nullable Object> elements(Part.Many collection) {
                return collections.elements(collection, values.key);
              }
            });
    return new Row(type.row(values.key), shape, values.mark, values.counter, document);
  }

  private Shape shapeOf(Map<SqlColumn, @Nullable Object> values) {
    EntityPersister entity = type.persister();
    if (discriminator != null) {
      entity =
          entity
              .getDiscriminatorMapping()
              .resolveDiscriminatorValue(values.get(discriminator))
              .getIndicatedEntity()
              .getEntityPersister();
    } else if (entity.hasSubclasses()) {
      for (EntityPersister subclass : shapes.keySet()) { // the last one with a row is the deepest
        if (values.get(tableKeys.get(subclass.getMappedTableDetails().getTableName())) != null) {
          entity = subclass;
        }
      }
    }
    return shapeOf(entity);
  }

  private Sql select(List<Object> keys, RowLock lock) {
    String key = "t0." + type.key().name();
    List<String> tables =
        Stream.concat(Stream.of(type.table()), columns.stream().map(SqlColumn::table))
            .distinct()
            .toList();
    Sql sql =
        new Sql("select " + key + ", t0." + HiddenColumns.MARK + ", t0." + HiddenColumns.COUNTER);
    columns.forEach(
        column -> sql.add(", t" + tables.indexOf(column.table()) + "." + column.name()));
    sql.add(" from " + type.table() + " t0");
    for (int i = 1; i < tables.size(); i++) {
      String table = tables.get(i);
      sql.add(
          " left join "
              + table
              + " t"
              + i
              + " on t"
              + i
              + "."
              + requireNonNull(tableKeys.get(table)).name()
              + " = "
              + key);
    }
    return sql.add(" where ").in(key, keys, type.key()::parameter).add(flavor.clause(lock));
  }
}
