package dev.smartid.hibernate.internal.orm;

import org.hibernate.query.sqm.internal.SimpleDeleteQueryPlan;

/**
 * Recognises the calls by which Hibernate chooses the plan for a bulk statement. This is the only
 * code in the library that looks at the call stack.
 *
 * <p>Hibernate has no hook for bulk statements but the strategies for entities with several tables,
 * so a persister must claim to have those. It must not tell other callers so: {@code group by
 * entity} would list every column on PostgreSQL, which fails for types without equality. Hibernate
 * 7.1 would lock joined entities by separate statements, and 7.4 would lock and select a tenant's
 * row before each update. These callers use the same methods, which have no arguments, and no event
 * or service call comes before the planning.
 */
final class BulkPlanner {
  private static final StackWalker STACK = StackWalker.getInstance();
  private static final String PACKAGE = SimpleDeleteQueryPlan.class.getPackageName();

  private BulkPlanner() {}

  /** Whether the caller of the persister is a query that chooses its plan. */
  static boolean isCaller() {
    return STACK.walk(
        frames ->
            frames
                .map(StackWalker.StackFrame::getClassName)
                .dropWhile(BulkPlanner::isPersisterCode)
                .limit(1)
                .anyMatch(caller -> caller.startsWith(PACKAGE)));
  }

  private static boolean isPersisterCode(String name) {
    return name.startsWith("dev.smartid.hibernate.internal.")
        || name.startsWith("org.hibernate.persister.")
        || name.startsWith("org.hibernate.metamodel.mapping.");
  }
}
