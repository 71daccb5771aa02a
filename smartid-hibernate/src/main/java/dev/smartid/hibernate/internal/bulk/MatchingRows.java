package dev.smartid.hibernate.internal.bulk;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.compat.Decorators;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.RowLog;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.sql.KeyColumns;
import dev.smartid.hibernate.internal.sql.SqlColumn;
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
import org.hibernate.query.sqm.tree.select.SqmSelectStatement;

/** Finds the rows that an update or delete is about. */
final class MatchingRows {
  private static final int FETCH_SIZE = 1_000;

  private MatchingRows() {}

  /**
   * The select locks, so that it waits for other writers and judges their rows as the statement
   * would have.
   */
  static RowLog of(
      SmartType type,
      EntityPersister persister,
      SqmDeleteOrUpdateStatement<?> statement,
      DomainParameterXref parameters,
      DomainQueryExecutionContext context) {
    LockOptions lock =
        new LockOptions(
            EntityTables.isTablePerClass(persister) && persister.hasSubclasses()
                ? LockMode.NONE
                : LockMode.PESSIMISTIC_WRITE); // no union can be locked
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
