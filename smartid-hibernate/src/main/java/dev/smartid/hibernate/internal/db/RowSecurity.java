package dev.smartid.hibernate.internal.db;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.jdbc.Work;

/**
 * Asks whether row-level security applies to a connection. The answer is never kept, as a policy
 * can be switched on, or the role changed, at any time.
 */
public interface RowSecurity {
  /** For a database that has none. */
  RowSecurity NONE = new RowSecurity() {};

  /** What start-up should ask the database, so that the conditions can be cheaper. */
  default List<Work> questions() {
    return List.of();
  }

  /**
   * A condition that holds if row-level security applies to a table, or to those that a view reads.
   * Empty if it never does.
   */
  default Optional<String> appliesTo(String table) {
    return Optional.empty();
  }

  /** The same, for any table in the same schema as this one. */
  default Optional<String> appliesInSchemaOf(String table) {
    return Optional.empty();
  }

  /** Returns those of such conditions that hold now. It takes one statement at most. */
  default Set<String> holding(
      SharedSessionContractImplementor session, Collection<String> conditions) {
    return Set.of();
  }

  /** Such a condition, for a query in HQL. */
  static String inHql(String condition) {
    return "cast(sql('(" + condition.replace("'", "''") + ")') as Boolean) = true";
  }
}
