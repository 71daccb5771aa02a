package dev.smartid.hibernate.internal.sql;

import org.hibernate.FlushMode;
import org.hibernate.Session;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** When the library's own reads flush. */
public final class Flushes {
  private Flushes() {}

  /** Whether a query that runs now would flush the session first. */
  public static boolean queryWouldFlush(SharedSessionContractImplementor session) {
    PersistenceContext context = session.getPersistenceContextInternal();
    return session.isTransactionInProgress()
        && !context.isFlushing()
        && context.getCascadeLevel() == 0
        && session instanceof Session stateful
        && !stateful.getHibernateFlushMode().lessThan(FlushMode.AUTO);
  }
}
