package dev.smartid.hibernate.internal.db;

import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** Asks about row-level security in any persistence unit, even one on an unsupported database. */
public final class SecuredTables {
  private SecuredTables() {}

  /** Whether it applies to a table for a session's connection. */
  public static boolean includes(SharedSessionContractImplementor session, String table) {
    RowSecurity security = Databases.rowSecurityOf(session.getJdbcServices().getDialect());
    return !security.holding(session, security.appliesTo(table).stream().toList()).isEmpty();
  }
}
