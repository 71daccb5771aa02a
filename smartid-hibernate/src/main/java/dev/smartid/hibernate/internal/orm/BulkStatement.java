package dev.smartid.hibernate.internal.orm;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import org.hibernate.LockMode;
import org.hibernate.LockOptions;
import org.hibernate.ScrollMode;
import org.hibernate.ScrollableResults;
import org.hibernate.engine.spi.LoadQueryInfluencers;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.query.spi.DomainQueryExecutionContext;
import org.hibernate.query.spi.QueryOptions;
import org.hibernate.query.sqm.internal.ConcreteSqmSelectQueryPlan;
import org.hibernate.query.sqm.internal.DomainParameterXref;
import org.hibernate.query.sqm.mutation.internal.MatchingIdSelectionHelper;
import org.hibernate.query.sqm.tree.SqmCopyContext;
import org.hibernate.query.sqm.tree.SqmDeleteOrUpdateStatement;
import org.hibernate.query.sqm.tree.SqmDmlStatement;
import org.hibernate.query.sqm.tree.SqmStatement;
import org.hibernate.query.sqm.tree.select.SqmSelectStatement;
import org.hibernate.sql.ast.spi.SqlAstCreationState;

/**
 * An HQL or Criteria update, delete or insert that a session is about to run, with its parameters.
 */
public final class BulkStatement {
  private static final int FETCH_SIZE = 1_000;

  /**
   * The sessions that are in {@link #execute}. Their influencers are all that a translation has.
   */
  private static final Set<LoadQueryInfluencers> EXECUTING = ConcurrentHashMap.newKeySet();

  private final EntityPersister target;
  private final SqmDmlStatement<?> tree;
  private final DomainParameterXref parameters;
  private final DomainQueryExecutionContext context;
  private final ToIntFunction<SqmDmlStatement<?>> standard;

  BulkStatement(
      EntityPersister target,
      SqmDmlStatement<?> tree,
      DomainParameterXref parameters,
      DomainQueryExecutionContext context,
      ToIntFunction<SqmDmlStatement<?>> standard) {
    this.target = target;
    this.tree = tree;
    this.parameters = parameters;
    this.context = context;
    this.standard = standard;
  }

  /** Whether the statement that Hibernate is translating has come from {@link #execute}. */
  public static boolean isExecuting(SqlAstCreationState translation) {
    return EXECUTING.contains(translation.getLoadQueryInfluencers());
  }

  /** The entity that the statement writes to. */
  public EntityPersister target() {
    return target;
  }

  /** The parsed statement. Sessions share it, so only a copy may be changed. */
  public SqmDmlStatement<?> tree() {
    return tree;
  }

  public SharedSessionContractImplementor session() {
    return context.getSession();
  }

  /** Runs the statement, or a changed copy of it, as Hibernate would. Returns its row count. */
  public int execute(SqmDmlStatement<?> statement) {
    LoadQueryInfluencers influencers = session().getLoadQueryInfluencers();
    EXECUTING.add(influencers);
    try {
      return standard.applyAsInt(statement);
    } finally {
      EXECUTING.remove(influencers);
    }
  }

  /** Selects the id columns of the rows that an update or delete matches. */
  public void selectMatchingIds(LockMode lock, Consumer<Object[]> rows) {
    SqmDeleteOrUpdateStatement<?> copy =
        (SqmDeleteOrUpdateStatement<?>)
            ((SqmStatement<?>) tree).copy(SqmCopyContext.noParamCopyContext());
    select(MatchingIdSelectionHelper.generateMatchingIdSelectStatement(copy, target), lock, rows);
  }

  /** Runs a select that may use the statement's parameters, and streams its rows. */
  public void select(SqmSelectStatement<?> select, LockMode lock, Consumer<Object[]> rows) {
    LockOptions lockOptions = new LockOptions(lock);
    QueryOptions options =
        Decorators.around(
            QueryOptions.class,
            context.getQueryOptions(),
            (method, arguments, call) ->
                switch (method) {
                  case "getLockOptions" -> lockOptions;
                  case "getFetchSize" -> FETCH_SIZE;
                  default -> call.get();
                });
    DomainQueryExecutionContext withOptions =
        Decorators.around(
            DomainQueryExecutionContext.class,
            context,
            (method, arguments, call) -> method.equals("getQueryOptions") ? options : call.get());
    try (ScrollableResults<Object[]> results =
        new ConcreteSqmSelectQueryPlan<>(
                select, "<select for a bulk statement>", parameters, Object[].class, null, options)
            .performScroll(ScrollMode.FORWARD_ONLY, withOptions)) {
      while (results.next()) {
        rows.accept(results.get());
      }
    } finally {
      parameters.clearExpansions();
    }
  }
}
