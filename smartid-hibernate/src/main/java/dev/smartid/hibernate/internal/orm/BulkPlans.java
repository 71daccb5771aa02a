package dev.smartid.hibernate.internal.orm;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Optional;
import java.util.Set;
import org.hibernate.dialect.temptable.TemporaryTable;
import org.hibernate.query.spi.DomainQueryExecutionContext;
import org.hibernate.query.spi.NonSelectQueryPlan;
import org.hibernate.query.sqm.internal.DomainParameterXref;
import org.hibernate.query.sqm.internal.SimpleDeleteQueryPlan;
import org.hibernate.query.sqm.tree.SqmDmlStatement;
import org.hibernate.query.sqm.tree.update.SqmUpdateStatement;
import org.hibernate.sql.ast.tree.cte.CteTable;
import org.hibernate.sql.exec.spi.JdbcParameterBindings;

/** How Hibernate versions hand a bulk statement to a strategy, and how they run one without. */
public final class BulkPlans {
  private static final StackWalker STACK = StackWalker.getInstance();
  private static final String PLANS = SimpleDeleteQueryPlan.class.getPackageName();

  private BulkPlans() {}

  /** Runs one statement. */
  public interface Runner {
    int run(
        SqmDmlStatement<?> statement,
        DomainParameterXref parameters,
        DomainQueryExecutionContext context);
  }

  /**
   * Whether a persister is being asked by a query that chooses its plan. Only that caller may be
   * told of a strategy that the mapping does not need: others would create tables for it, or change
   * their SQL.
   */
  public static boolean isPlanning() {
    return caller().startsWith(PLANS);
  }

  /** Whether the query that chooses its plan is a delete. */
  public static boolean isPlanningDelete() {
    return callingFrame().filter(frame -> frame.getMethodName().contains("Delete")).isPresent();
  }

  /** Whether Hibernate 7 is choosing the columns of the staging table for a bulk insert. */
  public static boolean isStaging() {
    return Set.of(TemporaryTable.class.getName(), CteTable.class.getName()).contains(caller());
  }

  private static boolean isPersisterCode(String name) {
    return name.startsWith("dev.smartid.hibernate.internal.")
        || name.startsWith("org.hibernate.persister.")
        || name.startsWith("org.hibernate.metamodel.mapping.");
  }

  private static String caller() {
    return callingFrame().map(StackWalker.StackFrame::getClassName).orElse("");
  }

  private static Optional<StackWalker.StackFrame> callingFrame() {
    return STACK.walk(
        frames -> frames.dropWhile(frame -> isPersisterCode(frame.getClassName())).findFirst());
  }

  /** A strategy that leaves each statement to a runner. Hibernate 7 asks it for a handler first. */
  public static <T> T strategy(Class<T> type, Runner runner) {
    return proxy(
        type,
        (proxy, method, arguments) -> {
          SqmDmlStatement<?> statement = (SqmDmlStatement<?>) arguments[0];
          DomainParameterXref parameters = (DomainParameterXref) arguments[1];
          if (!method.getName().equals("buildHandler")) {
            return runner.run(statement, parameters, (DomainQueryExecutionContext) arguments[2]);
          }
          Constructor<?> result = method.getReturnType().getConstructors()[0];
          Object handler =
              proxy(
                  result.getParameterTypes()[0],
                  (self, step, given) ->
                      switch (step.getName()) {
                        case "execute" ->
                            runner.run(
                                statement, parameters, (DomainQueryExecutionContext) given[1]);
                        case "createJdbcParameterBindings" -> JdbcParameterBindings.NO_BINDINGS;
                        default -> step.getName().equals("isCompatibleWith");
                      });
          return result.newInstance(handler, JdbcParameterBindings.NO_BINDINGS);
        });
  }

  /** The plan for an update or insert on one table. Hibernate 6.6 has a class for each. */
  public static NonSelectQueryPlan simplePlan(
      SqmDmlStatement<?> statement, DomainParameterXref parameters) {
    String old =
        statement instanceof SqmUpdateStatement<?>
            ? "SimpleUpdateQueryPlan"
            : "SimpleInsertQueryPlan";
    String name =
        org.hibernate.Version.getVersionString().startsWith("6.")
            ? old
            : "SimpleNonSelectQueryPlan";
    try {
      return (NonSelectQueryPlan)
          Class.forName(PLANS + "." + name, true, NonSelectQueryPlan.class.getClassLoader())
              .getConstructors()[0]
              .newInstance(statement, parameters);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This Hibernate version is not supported.", e);
    }
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
