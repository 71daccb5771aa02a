package dev.smartid.hibernate.internal.db;

import java.util.List;
import org.hibernate.dialect.PostgreSQLDialect;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** Asks about row-level security in any persistence unit, even one on an unsupported database. */
public final class SecuredTables {
  private SecuredTables() {}

  /** Whether it applies to a table for a session's connection. */
  public static boolean includes(SharedSessionContractImplementor session, String table) {
    return session.getJdbcServices().getDialect() instanceof PostgreSQLDialect
        && !RowSecurity.holding(session, List.of(RowSecurity.appliesTo(table))).isEmpty();
  }
}
