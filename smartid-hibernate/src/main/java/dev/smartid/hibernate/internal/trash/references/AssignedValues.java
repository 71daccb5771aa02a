package dev.smartid.hibernate.internal.trash.references;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.KeyColumns;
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
import java.util.Optional;
import java.util.Set;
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
 * Selects the values that a bulk statement is about to write to the columns of one reference. It
 * may find more than the statement then writes.
 */
final class AssignedValues {

  /** PostgreSQL selects at most 1,664 items. */
  private static final int ROWS_IN_A_SELECT = 100;

  private final Database database;
  private final EntityPersister entity;
  private final Reference reference;
  private final KeyColumns columns;
  private final SqmDmlStatement<?> statement;
  private final BulkStatement bulk;
  private final Set<Object> found = new LinkedHashSet<>();

  AssignedValues(Database database, Reference reference, BulkStatement bulk) {
    this.database = database;
    this.entity = bulk.target();
    this.reference = reference;
    this.columns = reference.columns();
    this.statement = bulk.tree();
    this.bulk = bulk;
  }

  /** Selects the values. This runs no SQL if the statement does not write the reference. */
  Set<Object> read() {
    if (statement instanceof SqmUpdateStatement<?> update) {
      readUpdate(update);
    } else if (statement instanceof SqmInsertStatement<?> insert) {
      readConflictAction(insert.getConflictClause());
      List<SqmPath<?>> targets = insert.getInsertionTargetPaths();
      if (insert instanceof SqmInsertValuesStatement<?> values) {
        readRows(
            values.getValuesList().stream()
                .map(row -> new Assignments(entity, targets, row.getExpressions()))
                .filter(row -> row.writesAll(columns))
                .toList());
      } else {
        readQuery(targets, ((SqmInsertSelectStatement<?>) insert).getSelectQueryPart());
      }
    }
    return found;
  }

  private void readUpdate(SqmUpdateStatement<?> update) {
    Assignments set = Assignments.of(entity, update.getSetClause());
    if (set.writesConstants(columns)) {
      readRows(List.of(set));
    } else if (set.writesAny(columns)) {
      SqmQuerySpec<Object[]> query = emptyQuery();
      query.addRoot(update.getTarget());
      query.setWhereClause(update.getWhereClause());
      boolean union = EntityTables.isTablePerClass(entity) && entity.hasSubclasses();
      select(
          query,
          List.of(),
          itemsOf(set),
          union ? LockMode.NONE : current(LockMode.PESSIMISTIC_WRITE));
    }
  }

  private void readQuery(List<SqmPath<?>> targets, SqmQueryPart<?> part) {
    if (part instanceof SqmQueryGroup<?> group) {
      group.getQueryParts().forEach(each -> readQuery(targets, each));
      return;
    }
    SqmQuerySpec<?> query = (SqmQuerySpec<?>) part;
    List<SqmSelectableNode<?>> values =
        query.getSelectClause().getSelections().stream()
            .<SqmSelectableNode<?>>map(SqmSelection::getSelectableNode)
            .toList();
    Assignments row = new Assignments(entity, targets, values);
    if (row.writesConstants(columns)) {
      readRows(List.of(row));
    } else if (row.writesAll(columns)) {
      // The query's own items stay, as it may aggregate, group or sort by them.
      List<SqmSelection<?>> own = new ArrayList<>();
      for (int i = 0; i < values.size(); i++) {
        ValuedModelPart attribute = (ValuedModelPart) requireNonNull(row.partAt(targets.get(i)));
        own.add(SelectItems.columnOf(values.get(i), attribute, 0, attribute.getJdbcMapping(0)));
      }
      select(sameRowsAs(query), own, itemsOf(row), current(LockMode.PESSIMISTIC_READ));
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
  private void readConflictAction(@Nullable SqmConflictClause<?> conflict) {
    if (conflict == null || conflict.getConflictAction() == null) {
      return;
    }
    Assignments set = Assignments.of(entity, conflict.getConflictAction().getSetClause());
    if (set.writesConstants(columns)) {
      readRows(List.of(set));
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
  private void readRows(List<Assignments> rows) {
    for (int from = 0; from < rows.size(); from += ROWS_IN_A_SELECT) {
      List<Assignments> chunk = rows.subList(from, Math.min(rows.size(), from + ROWS_IN_A_SELECT));
      List<SqmSelection<?>> items = chunk.stream().flatMap(row -> itemsOf(row).stream()).toList();
      select(emptyQuery(), List.of(), items, LockMode.NONE);
    }
  }

  private List<SqmSelection<?>> itemsOf(Assignments row) {
    List<SqmSelection<?>> items = new ArrayList<>();
    for (SqlColumn column : columns.columns()) {
      Assignments.Source source = row.sourceOf(column);
      items.add(
          source == null
              ? unchanged(column)
              : SelectItems.columnOf(
                  source.value(), source.attribute(), source.index(), column.mapping()));
    }
    return items;
  }

  /** A column of a composite reference that an update leaves as it is. */
  private SqmSelection<?> unchanged(SqlColumn column) {
    List<SqmSelection<?>> items = new ArrayList<>();
    SelectableConsumer collect =
        (index, mapped) -> {
          if (SqlColumn.of(mapped).equals(column)) {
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
          for (int start = ignored.size(); start < row.length; start += columns.size()) {
            Optional.ofNullable(Keys.keyAt(columns, row, start))
                .map(reference.target()::stored)
                .ifPresent(found::add);
          }
        });
  }
}
