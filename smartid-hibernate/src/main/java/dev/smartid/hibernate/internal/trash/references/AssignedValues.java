package dev.smartid.hibernate.internal.trash.references;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.KeyMapping;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.Keys;
import dev.smartid.hibernate.internal.orm.BulkStatement;
import dev.smartid.hibernate.internal.orm.SelectItems;
import dev.smartid.hibernate.internal.transactions.Flushes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.hibernate.LockMode;
import org.hibernate.metamodel.mapping.SelectableConsumer;
import org.hibernate.metamodel.mapping.ValuedModelPart;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.query.sqm.SqmQuerySource;
import org.hibernate.query.sqm.tree.SqmDmlStatement;
import org.hibernate.query.sqm.tree.cte.SqmCteStatement;
import org.hibernate.query.sqm.tree.domain.SqmPath;
import org.hibernate.query.sqm.tree.from.SqmFromClause;
import org.hibernate.query.sqm.tree.insert.SqmConflictClause;
import org.hibernate.query.sqm.tree.insert.SqmInsertSelectStatement;
import org.hibernate.query.sqm.tree.insert.SqmInsertStatement;
import org.hibernate.query.sqm.tree.insert.SqmInsertValuesStatement;
import org.hibernate.query.sqm.tree.select.SqmQueryGroup;
import org.hibernate.query.sqm.tree.select.SqmQueryPart;
import org.hibernate.query.sqm.tree.select.SqmQuerySpec;
import org.hibernate.query.sqm.tree.select.SqmSelectClause;
import org.hibernate.query.sqm.tree.select.SqmSelectStatement;
import org.hibernate.query.sqm.tree.select.SqmSelectableNode;
import org.hibernate.query.sqm.tree.select.SqmSelection;
import org.hibernate.query.sqm.tree.update.SqmUpdateStatement;
import org.jspecify.annotations.Nullable;

/**
 * Selects the values that a bulk statement is about to write to some columns. It may find more than
 * the statement then writes.
 */
public final class AssignedValues {

  /** PostgreSQL selects at most 1,664 items. */
  private static final int ITEMS_IN_A_SELECT = 200;

  private final Database database;
  private final EntityPersister entity;

  private final SqmDmlStatement<?> statement;
  private final BulkStatement bulk;

  /** Some columns, and what takes their values for each row. */
  private record Reading(KeyColumns columns, Consumer<List<@Nullable Object>> rows) {}

  public AssignedValues(Database database, BulkStatement bulk) {
    this.database = database;
    this.entity = bulk.target();

    this.statement = bulk.tree();
    this.bulk = bulk;
  }

  /** The values of a reference. This runs no SQL if the statement does not write it. */
  Set<Object> of(Reference reference) {
    Set<Object> found = new LinkedHashSet<>();
    Reading reading =
        new Reading(
            reference.columns(),
            values ->
                reference
                    .valueOf(KeyColumns.keyOf(values))
                    .map(Reference.Value::value)
                    .ifPresent(found::add));
    if (statement instanceof SqmInsertStatement<?> insert) {
      readConflictAction(reading, reference, insert.getConflictClause());
    }
    read(reading.columns(), reading.rows());
    return found;
  }

  /** Whether an insert names all of some columns. */
  public boolean inserts(KeyColumns columns) {
    List<SqmPath<?>> targets = ((SqmInsertStatement<?>) statement).getInsertionTargetPaths();
    return new Assignments(entity, targets, targets).writesAll(columns);
  }

  /** The columns that an insert names. */
  public List<SqlColumn> insertedColumns() {
    List<SqmPath<?>> targets = ((SqmInsertStatement<?>) statement).getInsertionTargetPaths();
    Assignments all = new Assignments(entity, targets, targets);
    return targets.stream()
        .flatMap(
            target ->
                KeyColumns.of((ValuedModelPart) requireNonNull(all.partAt(target)))
                    .columns()
                    .stream())
        .toList();
  }

  /**
   * Whether {@link #read} finds only the rows that an insert writes. It reads each part of a set
   * operation whole.
   */
  public boolean isExact() {
    return !(statement instanceof SqmInsertSelectStatement<?> insert)
        || isWhole(insert.getSelectQueryPart());
  }

  private static boolean isWhole(SqmQueryPart<?> part) {
    return !(part instanceof SqmQueryGroup<?> group)
        || (SelectItems.setOperatorOf(group).equals("UNION_ALL")
            && group.getFetchExpression() == null
            && group.getOffsetExpression() == null
            && group.getQueryParts().stream().allMatch(AssignedValues::isWhole));
  }

  /** Selects the values of some columns, for each row that the statement writes them to. */
  public void read(KeyColumns columns, Consumer<List<@Nullable Object>> rows) {
    Reading reading = new Reading(columns, rows);
    if (statement instanceof SqmUpdateStatement<?> update) {
      readUpdate(reading, update);
    } else if (statement instanceof SqmInsertStatement<?> insert) {
      List<SqmPath<?>> targets = insert.getInsertionTargetPaths();
      if (insert instanceof SqmInsertValuesStatement<?> values) {
        readRows(
            reading,
            values.getValuesList().stream()
                .map(row -> new Assignments(entity, targets, row.getExpressions()))
                .filter(row -> row.writesAll(columns))
                .toList());
      } else {
        readQuery(reading, targets, ((SqmInsertSelectStatement<?>) insert).getSelectQueryPart());
      }
    }
  }

  private void readUpdate(Reading reading, SqmUpdateStatement<?> update) {
    KeyColumns columns = reading.columns();
    Assignments set = Assignments.of(entity, update.getSetClause());
    if (set.writesConstants(columns)) {
      readRows(reading, List.of(set));
    } else if (set.writesAny(columns)) {
      SqmQuerySpec<Object[]> query = emptyQuery();
      query.addRoot(update.getTarget());
      query.setWhereClause(update.getWhereClause());
      boolean union = EntityTables.isTablePerClass(entity) && entity.hasSubclasses();
      select(
          reading,
          query,
          List.of(),
          itemsOf(reading, set),
          union ? LockMode.NONE : current(LockMode.PESSIMISTIC_WRITE));
    }
  }

  private void readQuery(Reading reading, List<SqmPath<?>> targets, SqmQueryPart<?> part) {
    if (part instanceof SqmQueryGroup<?> group) {
      group.getQueryParts().forEach(each -> readQuery(reading, targets, each));
      return;
    }
    SqmQuerySpec<?> query = (SqmQuerySpec<?>) part;
    List<SqmSelectableNode<?>> values =
        query.getSelectClause().getSelections().stream()
            .<SqmSelectableNode<?>>map(SqmSelection::getSelectableNode)
            .toList();
    Assignments row = new Assignments(entity, targets, values);
    if (row.writesAll(reading.columns())) {
      // The query's own items stay, as it may aggregate, group or sort by them.
      List<SqmSelection<?>> own = new ArrayList<>();
      for (int i = 0; i < values.size(); i++) {
        ValuedModelPart attribute = (ValuedModelPart) requireNonNull(row.partAt(targets.get(i)));
        own.add(SelectItems.columnOf(values.get(i), attribute, 0, attribute.getJdbcMapping(0)));
      }
      select(
          reading,
          sameRowsAs(query),
          own,
          itemsOf(reading, row),
          current(LockMode.PESSIMISTIC_READ));
    }
  }

  /**
   * The lock for the select. Where a plain select would read a snapshot, it is the lock that the
   * statement will take.
   */
  private LockMode current(LockMode lock) {
    return database.readsLagBehindWrites() ? lock : LockMode.NONE;
  }

  /** No select can tell which rows will conflict, so the action's values must not depend on it. */
  private void readConflictAction(
      Reading reading, Reference reference, @Nullable SqmConflictClause<?> conflict) {
    KeyColumns columns = reading.columns();
    if (conflict == null || conflict.getConflictAction() == null) {
      return;
    }
    Assignments set = Assignments.of(entity, conflict.getConflictAction().getSetClause());
    if (set.writesConstants(columns)) {
      readRows(reading, List.of(set));
    } else if (set.writesAny(columns)
        && !columns.columns().stream().allMatch(column -> takesInserted(set, column, conflict))) {
      throw new SmartIdException(
          "On a conflict, an insert can set %s only to a parameter, a literal or the same field of 'excluded', as the new target could be in the trash. Use a separate update."
              .formatted(reference.name()));
    }
  }

  private static boolean takesInserted(
      Assignments set, SqlColumn column, SqmConflictClause<?> conflict) {
    Assignments.Source source = set.sourceOf(column);
    return source != null
        && source.value() instanceof SqmPath<?> path
        && path.findRoot().getNavigablePath().equals(conflict.getExcludedRoot().getNavigablePath())
        && source.attribute().equals(set.partAt(path));
  }

  /** Selects values that are parameters or literals. */
  private void readRows(Reading reading, List<Assignments> rows) {
    int step = Math.max(1, ITEMS_IN_A_SELECT / reading.columns().size());
    for (int from = 0; from < rows.size(); from += step) {
      List<Assignments> chunk = rows.subList(from, Math.min(rows.size(), from + step));
      List<SqmSelection<?>> items =
          chunk.stream().flatMap(row -> itemsOf(reading, row).stream()).toList();
      select(reading, emptyQuery(), List.of(), items, LockMode.NONE);
    }
  }

  private List<SqmSelection<?>> itemsOf(Reading reading, Assignments row) {
    List<SqmSelection<?>> items = new ArrayList<>();
    for (SqlColumn column : reading.columns().columns()) {
      Assignments.Source source = row.sourceOf(column);
      items.add(
          source == null
              ? unchanged(column)
              : SelectItems.columnOf(
                  source.value(),
                  source.attribute(),
                  source.index(),
                  KeyMapping.unwrap(column.mapping())));
    }
    return items;
  }

  /** A column of a composite reference that an update leaves as it is. */
  private SqmSelection<?> unchanged(SqlColumn column) {
    List<SqmSelection<?>> items = new ArrayList<>();
    SelectableConsumer collect =
        (index, mapped) -> {
          if (SqlColumn.of(mapped).asKey().equals(column)) {
            items.add(SelectItems.column(statement.getTarget(), mapped));
          }
        };
    entity.getIdentifierMapping().forEachSelectable(collect);
    entity.forEachSelectable(collect);
    return items.get(0);
  }

  private SqmQuerySpec<Object[]> emptyQuery() {
    SqmQuerySpec<Object[]> query = new SqmQuerySpec<>(statement.nodeBuilder());
    query.setFromClause(new SqmFromClause(1));
    query.setSelectClause(new SqmSelectClause(false, statement.nodeBuilder()));
    return query;
  }

  /**
   * A query for the same rows. The original must not change, as sessions share it, and Hibernate
   * cannot copy every insert that has a subquery.
   */
  private SqmQuerySpec<Object[]> sameRowsAs(SqmQuerySpec<?> original) {
    SqmQuerySpec<Object[]> query = emptyQuery();
    query.getSelectClause().makeDistinct(original.isDistinct());
    query.setFromClause(original.getFromClause());
    query.setWhereClause(original.getWhereClause());
    query.setGroupByClauseExpressions(original.getGroupByClauseExpressions());
    query.setHavingClausePredicate(original.getHavingClausePredicate());
    query.setOrderByClause(original.getOrderByClause());
    query.setOffsetExpression(original.getOffsetExpression());
    SelectItems.copyLimit(original, query);
    return query;
  }

  /**
   * Runs a select, and collects the values in its rows.
   *
   * @param ignored items that the query needs, but whose results are not read
   * @param items the columns of each value in turn
   */
  private void select(
      Reading reading,
      SqmQuerySpec<Object[]> query,
      List<SqmSelection<?>> ignored,
      List<SqmSelection<?>> items,
      LockMode lock) {
    Flushes.asAQueryWould(bulk.session()); // pending changes come before the statement
    Stream.concat(ignored.stream(), items.stream()).forEach(query.getSelectClause()::addSelection);

    Map<String, SqmCteStatement<?>> ctes = new LinkedHashMap<>();
    statement.getCteStatements().forEach(cte -> ctes.put(cte.getCteTable().getCteName(), cte));
    SqmSelectStatement<Object[]> select =
        new SqmSelectStatement<>(
            query, Object[].class, ctes, SqmQuerySource.CRITERIA, statement.nodeBuilder());
    bulk.select(
        select,
        lock,
        row -> {
          for (int start = ignored.size(); start < row.length; start += reading.columns().size()) {
            reading.rows().accept(Keys.valuesAt(reading.columns(), row, start));
          }
        });
  }
}
