package dev.smartid.hibernate.internal.transactions;

import dev.smartid.hibernate.internal.orm.CommitDetector;
import dev.smartid.hibernate.internal.orm.Jta;
import java.sql.Connection;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.hibernate.Session;
import org.hibernate.SessionBuilder;
import org.hibernate.SessionEventListener;
import org.hibernate.SessionFactory;
import org.hibernate.SharedSessionContract;
import org.hibernate.StatelessSession;
import org.hibernate.StatelessSessionBuilder;
import org.hibernate.Transaction;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.resource.jdbc.spi.PhysicalConnectionHandlingMode;
import org.jspecify.annotations.Nullable;

/**
 * Opens the sessions in which the library runs transactions of its own. A null tenant stands for
 * the current one.
 *
 * <p>Those transactions are resource-local in a JTA unit too, as they set their isolation level and
 * may run DDL, which XA forbids. The thread's JTA transaction is suspended until the session
 * closes, so sessions must close in the reverse order of their opening.
 */
public final class OwnSessions {
  private OwnSessions() {}

  public static StatelessSession stateless(
      SessionFactoryImplementor factory, @Nullable Object tenant) {
    StatelessSessionBuilder options = statelessOptions(factory, tenant);
    return Jta.isUsedBy(factory)
        ? outsideJta(factory, tenant, held -> options.connection(held).openStatelessSession())
        : options.openStatelessSession();
  }

  /** Outside JTA it holds no connection between its transactions, whatever the unit's setting. */
  public static Session stateful(SessionFactoryImplementor factory, @Nullable Object tenant) {
    return stateful(factory, tenant, options(factory, tenant));
  }

  /** The same, with further settings in the tenant's {@link #options}. */
  @SuppressWarnings("deprecation") // Hibernate 6.6 lacks the successor
  public static Session stateful(
      SessionFactoryImplementor factory, @Nullable Object tenant, SessionBuilder options) {
    return Jta.isUsedBy(factory)
        ? outsideJta(factory, tenant, held -> options.connection(held).openSession())
        : options
            .connectionHandlingMode(
                PhysicalConnectionHandlingMode.DELAYED_ACQUISITION_AND_RELEASE_AFTER_TRANSACTION)
            .openSession();
  }

  /** Opens a session, in a unit without JTA, that sees its connection through a wrapper. */
  public static Session through(
      UnaryOperator<Connection> wrapper,
      SessionFactoryImplementor factory,
      @Nullable Object tenant,
      SessionBuilder options) {
    return borrowing(
        new Loan(() -> {}),
        factory,
        tenant,
        held -> options.connection(wrapper.apply(held)).openSession());
  }

  /** Opens a session that runs SQL in the JTA transaction of one that has closed. */
  public static Session insteadOf(SharedSessionContractImplementor closed) {
    return options(closed.getFactory(), closed.getTenantIdentifierValue())
        .autoJoinTransactions(false)
        .openSession();
  }

  /** Opens a session outside JTA for the tenant of another, on a connection that it leaves open. */
  public static SessionImplementor on(
      Connection connection, SharedSessionContractImplementor other) {
    CommitDetector.keepOutOfJta(connection, true);
    try {
      return (SessionImplementor)
          options(other.getFactory(), other.getTenantIdentifierValue())
              .connection(connection)
              .openSession();
    } finally {
      CommitDetector.keepOutOfJta(connection, false);
    }
  }

  /** The transaction of such a session, which JPA compliance would withhold in a JTA unit. */
  public static Transaction transactionOf(SharedSessionContract session) {
    return ((SharedSessionContractImplementor) session).accessTransaction();
  }

  /** Begins that transaction. */
  public static Transaction begin(SharedSessionContract session) {
    Transaction transaction = transactionOf(session);
    transaction.begin();
    return transaction;
  }

  /** Rolls it back after a failure, which a second one on a broken connection must not hide. */
  public static void rollBack(Transaction transaction, Throwable cause) {
    try {
      if (transaction.isActive()) {
        transaction.rollback();
      }
    } catch (RuntimeException e) {
      cause.addSuppressed(e);
    }
  }

  private static <S extends SharedSessionContract> S outsideJta(
      SessionFactoryImplementor factory, @Nullable Object tenant, Function<Connection, S> open) {
    return borrowing(new Loan(Jta.suspend(factory)), factory, tenant, open);
  }

  private static <S extends SharedSessionContract> S borrowing(
      Loan loan,
      SessionFactoryImplementor factory,
      @Nullable Object tenant,
      Function<Connection, S> open) {
    try {
      S session = open.apply(loan.take(statelessOptions(factory, tenant).openStatelessSession()));
      ((SharedSessionContractImplementor) session).getEventListenerManager().addListener(loan);
      return session;
    } catch (RuntimeException e) {
      loan.end();
      throw e;
    }
  }

  /** A connection of the tenant's, which a second session holds until the borrower closes. */
  @SuppressWarnings("serial") // Hibernate does not serialize a session's listeners
  private static final class Loan implements SessionEventListener {
    private final Runnable resume;
    private @Nullable StatelessSession lender;
    private @Nullable Connection connection;

    Loan(Runnable resume) {
      this.resume = resume;
    }

    Connection take(StatelessSession from) {
      lender = from;
      Connection taken =
          ((SharedSessionContractImplementor) from)
              .getJdbcCoordinator()
              .getLogicalConnection()
              .getPhysicalConnection();
      connection = taken;
      CommitDetector.keepOutOfJta(taken, true);
      return taken;
    }

    @Override
    public void end() {
      try {
        if (connection != null) {
          CommitDetector.keepOutOfJta(connection, false);
        }
        if (lender != null) {
          lender.close();
        }
      } finally {
        resume.run();
      }
    }
  }

  /** The options for a stateless session of a tenant. */
  public static StatelessSessionBuilder statelessOptions(
      SessionFactory factory, @Nullable Object tenant) {
    StatelessSessionBuilder options = factory.withStatelessOptions();
    return tenant == null ? options : options.tenantIdentifier(tenant);
  }

  /** The options for a session that takes part in the application's kind of transaction. */
  public static SessionBuilder options(SessionFactory factory, @Nullable Object tenant) {
    SessionBuilder options = factory.withOptions();
    return tenant == null ? options : options.tenantIdentifier(tenant);
  }
}
