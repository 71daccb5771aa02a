package dev.smartid.hibernate.internal.orm;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.function.ToIntFunction;
import org.hibernate.SessionFactory;
import org.hibernate.SessionFactoryObserver;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.query.spi.DomainQueryExecutionContext;
import org.hibernate.query.spi.NonSelectQueryPlan;
import org.hibernate.query.sqm.internal.DomainParameterXref;
import org.hibernate.query.sqm.internal.SimpleDeleteQueryPlan;
import org.hibernate.query.sqm.mutation.spi.SqmMultiTableInsertStrategy;
import org.hibernate.query.sqm.mutation.spi.SqmMultiTableMutationStrategy;
import org.hibernate.query.sqm.tree.SqmDmlStatement;
import org.hibernate.query.sqm.tree.delete.SqmDeleteStatement;
import org.hibernate.query.sqm.tree.insert.SqmInsertStatement;
import org.hibernate.query.sqm.tree.insert.SqmInsertValuesStatement;
import org.hibernate.query.sqm.tree.update.SqmUpdateStatement;
import org.hibernate.sql.exec.spi.JdbcParameterBindings;
import org.jspecify.annotations.Nullable;

/**
 * Intercepts the bulk statements on one entity, by standing in for its multi-table strategies. The
 * persister forwards three methods to this class.
 */
public final class BulkStrategies {
  /**
   * Whether Hibernate counts an entity's tables at each update, as 7.4 does to check its tenant.
   */
  private static final boolean UPDATES_COUNT_TABLES =
      HibernateVersions.findClass("org.hibernate.engine.internal.TenantIdHelper").isPresent();

  /** Hibernate 6.6 has a plan class for updates and one for inserts, and 7 has one for both. */
  private static final Class<?> UPDATE_PLAN = planClass("SimpleUpdateQueryPlan");

  private static final Class<?> INSERT_PLAN = planClass("SimpleInsertQueryPlan");

  private final EntityPersister persister;
  private final boolean insertsValuesDirectly;
  private final ToIntFunction<BulkStatement> handler;

  /** Whether no caller but the planner still cares if the entity has several tables. */
  private volatile boolean onlyPlannerCountsTables;

  /**
   * Takes the code that runs each statement, and returns its row count.
   *
   * @param insertsValuesDirectly whether an insert of several rows of values into a single table
   *     does without a staging table, as it does on plain Hibernate
   */
  public BulkStrategies(
      EntityPersister persister,
      boolean insertsValuesDirectly,
      ToIntFunction<BulkStatement> handler) {
    this.persister = persister;
    this.insertsValuesDirectly = insertsValuesDirectly;
    this.handler = handler;
    persister
        .getFactory()
        .addObserver(
            new SessionFactoryObserver() {
              @Override
              public void sessionFactoryCreated(SessionFactory factory) {
                onlyPlannerCountsTables =
                    UPDATES_COUNT_TABLES
                        && !factory.getDefinedFilterNames().contains(TenantFilter.NAME);
              }
            });
  }

  /**
   * The answer to {@code hasMultipleTables}. An insert asks for a strategy only if it is true.
   * Without tenants, the updates of Hibernate 7.4 ignore the answer, and are spared the look at the
   * stack.
   */
  public boolean hasMultipleTables(boolean standard) {
    return standard || onlyPlannerCountsTables || BulkPlanner.isCaller();
  }

  /** The strategy for updates and deletes. */
  public @Nullable SqmMultiTableMutationStrategy mutations(
      @Nullable SqmMultiTableMutationStrategy standard) {
    return intercept(
        SqmMultiTableMutationStrategy.class,
        standard,
        (statement, parameters, context) -> {
          if (standard == null) {
            return singleTablePlan(statement, parameters).executeUpdate(context);
          }
          return statement instanceof SqmDeleteStatement<?> delete
              ? standard.executeDelete(delete, parameters, context)
              : standard.executeUpdate((SqmUpdateStatement<?>) statement, parameters, context);
        });
  }

  /** The strategy for inserts. */
  public @Nullable SqmMultiTableInsertStrategy inserts(
      @Nullable SqmMultiTableInsertStrategy standard, boolean multipleTables) {
    return intercept(
        SqmMultiTableInsertStrategy.class,
        standard,
        (statement, parameters, context) -> {
          SqmInsertStatement<?> insert = (SqmInsertStatement<?>) statement;
          return standard != null && (multipleTables || needsPooledIds(insert))
              ? standard.executeInsert(insert, parameters, context)
              : singleTablePlan(insert, parameters).executeUpdate(context);
        });
  }

  /**
   * On one table, Hibernate needs its strategy only to draw the ids of several rows from a pool.
   */
  private boolean needsPooledIds(SqmInsertStatement<?> insert) {
    boolean direct =
        insert instanceof SqmInsertValuesStatement<?> values
            && (insertsValuesDirectly || values.getValuesList().size() == 1);
    return !direct
        && insert.getInsertionTargetPaths().stream()
            .map(path -> path.getNavigablePath().getLocalName())
            .noneMatch(name -> name.equals(persister.getIdentifierPropertyName()));
  }

  /** Runs a statement as Hibernate would without the library. */
  private interface Execution {
    int run(
        SqmDmlStatement<?> statement,
        DomainParameterXref parameters,
        DomainQueryExecutionContext context);
  }

  /** Hibernate 6.6 has a strategy run the statement, and 7 asks it for a handler that does. */
  private <T> @Nullable T intercept(Class<T> type, @Nullable T standard, Execution execution) {
    if (!BulkPlanner.isCaller()) {
      return standard;
    }
    return proxy(
        type,
        (strategy, method, arguments) -> {
          SqmDmlStatement<?> tree = (SqmDmlStatement<?>) arguments[0];
          DomainParameterXref parameters = (DomainParameterXref) arguments[1];
          ToIntFunction<DomainQueryExecutionContext> run =
              context ->
                  handler.applyAsInt(
                      new BulkStatement(
                          persister,
                          tree,
                          parameters,
                          context,
                          statement -> execution.run(statement, parameters, context)));
          return method.getName().equals("buildHandler")
              ? buildResult(method.getReturnType(), run)
              : (Object) run.applyAsInt((DomainQueryExecutionContext) arguments[2]);
        });
  }

  /** Makes a {@code MultiTableHandlerBuildResult}, a class that Hibernate 6.6 lacks. */
  private static Object buildResult(Class<?> type, ToIntFunction<DomainQueryExecutionContext> run)
      throws ReflectiveOperationException {
    Constructor<?> result = type.getConstructors()[0];
    Object handler =
        proxy(
            result.getParameterTypes()[0],
            (self, method, arguments) ->
                switch (method.getName()) {
                  case "execute" -> run.applyAsInt((DomainQueryExecutionContext) arguments[1]);
                  case "createJdbcParameterBindings" -> JdbcParameterBindings.NO_BINDINGS;
                  default -> method.getName().equals("isCompatibleWith");
                });
    return result.newInstance(handler, JdbcParameterBindings.NO_BINDINGS);
  }

  private NonSelectQueryPlan singleTablePlan(
      SqmDmlStatement<?> statement, DomainParameterXref parameters) {
    try {
      return (NonSelectQueryPlan)
          (statement instanceof SqmDeleteStatement<?>
              ? SimpleDeleteQueryPlan.class.getConstructors()[0].newInstance(
                  persister, statement, parameters)
              : (statement instanceof SqmUpdateStatement<?> ? UPDATE_PLAN : INSERT_PLAN)
                  .getConstructors()[0].newInstance(statement, parameters));
    } catch (ReflectiveOperationException e) {
      throw HibernateVersions.unsupported(e);
    }
  }

  private static Class<?> planClass(String nameInVersion6) {
    String prefix = SimpleDeleteQueryPlan.class.getPackageName() + ".";
    return HibernateVersions.findClass(prefix + "SimpleNonSelectQueryPlan")
        .or(() -> HibernateVersions.findClass(prefix + nameInVersion6))
        .orElseThrow();
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
