package dev.smartid.hibernate.internal.bulk;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.RowLog;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.orm.Decorators;
import java.util.List;
import java.util.stream.IntStream;
import org.hibernate.LockMode;
import org.hibernate.LockOptions;
import org.hibernate.ScrollMode;
import org.hibernate.ScrollableResults;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.query.spi.DomainQueryExecutionContext;
import org.hibernate.query.spi.QueryOptions;
import org.hibernate.query.sqm.internal.ConcreteSqmSelectQueryPlan;
import org.hibernate.query.sqm.internal.DomainParameterXref;
import org.hibernate.query.sqm.mutation.internal.MatchingIdSelectionHelper;
import org.hibernate.query.sqm.tree.SqmCopyContext;
import org.hibernate.query.sqm.tree.SqmDeleteOrUpdateStatement;
import org.hibernate.query.sqm.tree.SqmStatement;
import org.hibernate.query.sqm.tree.domain.SqmEntityValuedSimplePath;
import org.hibernate.query.sqm.tree.domain.SqmPath;
import org.hibernate.query.sqm.tree.select.SqmSelectStatement;
import org.hibernate.spi.EntityIdentifierNavigablePath;
import org.hibernate.spi.NavigablePath;

/** Finds the rows that an update or delete is about. */
record MatchingRows(
    Database database,
    SmartType type,
    EntityPersister persister,
    SqmDeleteOrUpdateStatement<?> statement,
    DomainParameterXref parameters,
    DomainQueryExecutionContext context) {
  private static final int FETCH_SIZE = 1_000;

  /**
   * Whether the select leaves its rows unlocked, because it would also lock those that it joins.
   * Where a plain select reads an old snapshot it has to, and so does the statement.
   */
  boolean sparesJoinedRows() {
    return !database.readsLagBehindWrites() && joins();
  }

  /** Whether the statement has a join, or a path that implies one. */
  boolean joins() {
    return statement.getTarget().hasJoins() || joins(statement.getTarget());
  }

  private boolean joins(SqmPath<?> path) {
    return path.getReusablePaths().stream()
        .anyMatch(
            next ->
                (path instanceof SqmEntityValuedSimplePath<?> && !isId(path, next)) || joins(next));
  }

  /** The foreign key holds a target's id. */
  private boolean isId(SqmPath<?> target, SqmPath<?> attribute) {
    EntityPersister entity =
        persister.getFactory().getMappingMetamodel().findEntityDescriptor(target.getJavaType());
    NavigablePath name = attribute.getNavigablePath();
    return name instanceof EntityIdentifierNavigablePath
        || (entity != null && name.getLocalName().equals(entity.getIdentifierPropertyName()));
  }

  /**
   * The select locks where it can, so that it waits for other writers and judges their rows as the
   * statement would have. Hibernate drops the lock of an outer join, except on MariaDB.
   */
  RowLog select() {
    // No union can be locked.
    LockOptions lock =
        new LockOptions(
            (EntityTables.isTablePerClass(persister) && persister.hasSubclasses())
                    || sparesJoinedRows()
                ? LockMode.NONE
                : LockMode.PESSIMISTIC_WRITE);
    QueryOptions options =
        Decorators.around(
            QueryOptions.class,
            context.getQueryOptions(),
            (method, arguments, call) ->
                switch (method) {
                  case "getLockOptions" -> lock;
                  case "getFetchSize" -> FETCH_SIZE;
                  default -> call.get();
                });
    DomainQueryExecutionContext locking =
        Decorators.around(
            DomainQueryExecutionContext.class,
            context,
            (method, arguments, call) -> method.equals("getQueryOptions") ? options : call.get());

    SqmDeleteOrUpdateStatement<?> copy =
        (SqmDeleteOrUpdateStatement<?>)
            ((SqmStatement<?>) statement).copy(SqmCopyContext.noParamCopyContext());
    SqmSelectStatement<?> select =
        MatchingIdSelectionHelper.generateMatchingIdSelectStatement(copy, persister);
    List<SqlColumn> columns = type.key().columns();
    RowLog rows = new RowLog(type);
    try (ScrollableResults<Object[]> keys =
        new ConcreteSqmSelectQueryPlan<>(
                select, "<matching rows>", parameters, Object[].class, null, options)
            .performScroll(ScrollMode.FORWARD_ONLY, locking)) {
      while (keys.next()) {
        Object[] values = keys.get();
        rows.add(
            type.row(
                requireNonNull(
                    KeyColumns.keyOf(
                        IntStream.range(0, values.length)
                            .mapToObj(
                                i -> columns.get(i).mapping().convertToRelationalValue(values[i]))
                            .toList()))));
      }
    } finally {
      parameters.clearExpansions();
    }
    return rows;
  }
}
