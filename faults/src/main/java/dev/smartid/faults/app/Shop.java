package dev.smartid.faults.app;

import com.zaxxer.hikari.HikariDataSource;
import dev.smartid.faults.app.Reply.Result;
import dev.smartid.hibernate.ActorSource;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import java.util.logging.LogManager;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.SharedSessionContract;
import org.hibernate.StatelessSession;
import org.hibernate.Transaction;
import org.hibernate.cfg.Configuration;

/** The application's persistence unit, which runs each request in a transaction. */
public final class Shop implements AutoCloseable {
  static final int CONNECTIONS = 8;

  private static final ThreadLocal<String> ATTEMPT = new ThreadLocal<>();

  private final HikariDataSource pool = new HikariDataSource();
  private final SessionFactory factory;

  private Shop(String url, String schemaAction) {
    LogManager.getLogManager().reset(); // failures are the point, and are reported in the replies
    pool.setJdbcUrl(url);
    pool.setAutoCommit(false);
    pool.setMinimumIdle(1);
    pool.setMaximumPoolSize(CONNECTIONS);
    Configuration configuration = new Configuration().addAnnotatedClass(Receipt.class);
    Model.ENTITIES.forEach(configuration::addAnnotatedClass);
    configuration.addAnnotatedClass(Copy.class).setProperty("smartid.feed.enabled", "true");
    configuration
        .getProperties()
        .putAll(
            Map.of(
                "jakarta.persistence.nonJtaDataSource",
                pool,
                "hibernate.hbm2ddl.auto",
                schemaAction,
                "hibernate.hbm2ddl.halt_on_error",
                "true",
                "hibernate.jdbc.batch_size",
                "50",
                "hibernate.jpa.compliance.transaction",
                "true", // or a doomed commit returns quietly
                "smartid.tags.enabled",
                "true",
                "smartid.actor",
                (ActorSource) ATTEMPT::get));
    configuration.setProperty("smartid.capture.enabled", "true");
    factory = configuration.buildSessionFactory();
  }

  /** Creates the tables in an empty database. */
  public static Shop create(String url) {
    return new Shop(url, "create-only");
  }

  public static Shop open(String url) {
    return new Shop(url, "none");
  }

  public SessionFactory factory() {
    return factory;
  }

  public Reply handle(Request request) {
    if (request.operation() == Operation.OUTSIDE) {
      return OutsideWriter.handle(pool.getJdbcUrl(), request);
    }
    ATTEMPT.set(request.attempt());
    boolean committing = false;
    try (SharedSessionContract session =
            request.operation() == Operation.STATELESS
                ? factory.openStatelessSession()
                : factory.openSession();
        Rollback unlessCommitted = new Rollback(session.beginTransaction())) {
      if (session instanceof StatelessSession stateless) {
        Work.run(stateless, request);
      } else {
        Work.run((Session) session, request);
      }
      if (request.operation() == Operation.ABANDON) {
        return new Reply(request.attempt(), Result.ABANDONED, "");
      }
      committing = true;
      unlessCommitted.transaction.commit();
      return new Reply(request.attempt(), Result.ACKNOWLEDGED, "");
    } catch (RuntimeException | AssertionError e) {
      Result result = Failures.resultOf(e, committing);
      StringWriter trace = new StringWriter();
      if (result == Result.UNEXPECTED) {
        e.printStackTrace(new PrintWriter(trace));
      }
      return new Reply(request.attempt(), result, trace.toString());
    } finally {
      ATTEMPT.remove();
    }
  }

  @Override
  public void close() {
    factory.close();
    pool.close();
  }

  /** As a resource, its own failure on a broken connection does not hide the first. */
  private record Rollback(Transaction transaction) implements AutoCloseable {
    @Override
    public void close() {
      if (transaction.isActive()) {
        transaction.rollback();
      }
    }
  }
}
