package dev.smartid.hibernate.internal.trash;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hibernate.dialect.Dialect;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.mapping.Join;

/** Writes the values of an insert over an entity's rows, so that nothing of the old ones stays. */
final class RowOverwriter {
  /** The columns of each table, by their bare names. They include those that are not mapped. */
  private final Map<String, Map<String, String>> columns = new HashMap<>();

  private final SmartModel model;

  RowOverwriter(SmartModel model) {
    this.model = model;
  }

  /** Takes the values by table and column. The new entity may be of another class than the old. */
  void overwrite(
      SharedSessionContractImplementor session, RowRef row, Map<String, Map<String, Sql>> values) {
    Map<String, KeyColumns> keys = EntityTables.keysOf(row.type().persister());
    Set<String> foreign = unownedTablesOf(row.type());
    for (KeyColumns key : keys.values()) {
      if (!values.containsKey(key.table()) && !foreign.contains(key.table())) {
        Jdbc.update(session, where("delete from " + key.table(), key, row));
      }
    }
    values.forEach(
        (table, own) -> {
          KeyColumns key = requireNonNull(keys.get(table));
          if (keys.size() == 1 || exists(session, key, row)) {
            update(session, key, row, own);
          } else {
            Jdbc.update(session, Sql.insert(table, own));
          }
        });
  }

  void forgetColumns() {
    columns.clear();
  }

  private void update(
      SharedSessionContractImplementor session, KeyColumns key, RowRef row, Map<String, Sql> own) {
    Map<String, Sql> assignments = new LinkedHashMap<>();
    columnsOf(session, key.table())
        .forEach((bare, name) -> assignments.put(bare, new Sql(name + " = default")));
    SqlColumn tenant = row.type().tenant();
    if (tenant != null) {
      assignments.remove(SqlColumn.bare(tenant.name()));
    }
    own.forEach(
        (name, value) -> assignments.put(SqlColumn.bare(name), new Sql(name + " = ").add(value)));
    if (hasMark(row.type(), key)) {
      assignments.put(HiddenColumns.MARK, new Sql(HiddenColumns.MARK + " = 0"));
    }
    assignments.remove(HiddenColumns.COUNTER); // which counts the row's redactions
    assignments.keySet().removeAll(SqlColumn.bareNames(key.names()));
    if (!assignments.isEmpty()) {
      Jdbc.update(
          session,
          new Sql("update " + key.table() + " set ")
              .list(assignments.values())
              .add(where("", key, row)));
    }
  }

  /** The secondary tables that Hibernate only reads. */
  private Set<String> unownedTablesOf(SmartType type) {
    return EntityTables.classesOf(type.persister()).stream()
        .flatMap(
            entity -> model.metadata().getEntityBinding(entity.getEntityName()).getJoins().stream())
        .filter(Join::isInverse)
        .map(
            join ->
                join.getTable().getQualifiedName(model.factory().getSqlStringGenerationContext()))
        .collect(Collectors.toSet());
  }

  private boolean hasMark(SmartType type, KeyColumns key) {
    return Stream.concat(type.tables().stream(), model.furtherMarksOf(type).stream())
        .anyMatch(marked -> marked.table().equals(key.table()));
  }

  private Map<String, String> columnsOf(SharedSessionContractImplementor session, String table) {
    Dialect dialect = session.getJdbcServices().getDialect();
    return columns.computeIfAbsent(
        table,
        unknown -> {
          Map<String, String> names = new LinkedHashMap<>();
          Jdbc.describe(
              session,
              "select * from " + table + " t where 1 = 0",
              found -> {
                for (int i = 1; i <= found.getColumnCount(); i++) {
                  String name = found.getColumnName(i);
                  names.put(SqlColumn.bare(name), dialect.toQuotedIdentifier(name));
                }
              });
          return names;
        });
  }

  private boolean exists(SharedSessionContractImplementor session, KeyColumns key, RowRef row) {
    List<RowRef> found = new ArrayList<>();
    Jdbc.lookUp(
        session,
        where("select 1 from " + key.table(), key, row)
            .add(model.database().clause(RowLock.CURRENT)),
        result -> found.add(row));
    return !found.isEmpty();
  }

  private static Sql where(String statement, KeyColumns key, RowRef row) {
    return new Sql(statement + " where ").add(key.in("", List.of(row.key())));
  }
}
