package dev.smartid.hibernate.internal.bridge;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.NoWait;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.feed.HandlerTransactions;
import dev.smartid.hibernate.internal.history.capture.Capture;
import dev.smartid.hibernate.internal.mapping.OwnTable;
import dev.smartid.hibernate.internal.model.MappedTables;
import dev.smartid.hibernate.internal.model.Tenants;
import dev.smartid.hibernate.internal.orm.Jta;
import dev.smartid.hibernate.internal.session.Settings;
import dev.smartid.hibernate.internal.support.Json;
import dev.smartid.hibernate.internal.transactions.OwnSessions;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.transaction.TransactionManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.hibernate.Session;
import org.hibernate.boot.spi.MetadataBuildingContext;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.mapping.Column;
import org.jspecify.annotations.Nullable;

/**
 * The only internal class that the Spring module may use. It answers a few questions about a
 * persistence unit, and has the SQL for the responses that {@code @Idempotent} stores.
 */
public final class SpringBridge {
  private static final String TABLE = "smartid_request";
  private static final int SHA_256_DIGITS = 64;

  private SpringBridge() {}

  /** A text that is the same for a persistence unit and for every proxy of it. */
  public static String identityOf(EntityManagerFactory factory) {
    return unwrap(factory).getUuid();
  }

  /**
   * Whether each tenant has its own schema or database, so that no session can open without one.
   */
  public static boolean hasSchemaPerTenant(EntityManagerFactory factory) {
    return unwrap(factory).getSessionFactoryOptions().isMultiTenancyEnabled();
  }

  public static boolean usesJta(EntityManagerFactory factory) {
    return Jta.isUsedBy(unwrap(factory));
  }

  /** The transaction manager of a unit that uses JTA. */
  public static TransactionManager jtaManagerOf(EntityManagerFactory factory) {
    return requireNonNull(
        Jta.managerOf(unwrap(factory)), "Set hibernate.transaction.jta.platform.");
  }

  /** Whether triggers record the SQL that writes to a persistence unit's tables. */
  public static boolean captures(EntityManagerFactory factory) {
    return Capture.isEnabledIn(unwrap(factory));
  }

  /** Whether {@link #nameTransaction} has a use, and needs no tenant. */
  public static boolean namesTransactions(EntityManagerFactory factory) {
    return Capture.needsNamesIn(unwrap(factory)) && !hasSchemaPerTenant(factory);
  }

  /**
   * Names the thread's JTA transaction to the triggers, and reads nothing.
   *
   * @return a session to close once the transaction has ended
   */
  public static Session nameTransaction(EntityManagerFactory factory) {
    SessionFactoryImplementor unit = unwrap(factory);
    return openInCapture(unit, Tenants.forWholeDatabase(unit, null));
  }

  private static Session openInCapture(SessionFactoryImplementor unit, @Nullable Object tenant) {
    Session session = OwnSessions.options(unit, tenant).openSession();
    try {
      Capture.begun((SessionImplementor) session);
      return session;
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  /**
   * Makes the SQL that the thread's JTA transaction has run a change of that transaction. Where
   * each tenant has its own database, that takes a current tenant.
   */
  public static void recordNativeSql(EntityManagerFactory factory) {
    SessionFactoryImplementor unit = unwrap(factory);
    Object tenant = Tenants.forWholeDatabase(unit, Tenants.current(unit));
    if (tenant != null || !hasSchemaPerTenant(factory)) {
      openInCapture(unit, tenant).close();
    }
  }

  public static Clock clockOf(EntityManagerFactory factory) {
    return new Settings(unwrap(factory).getServiceRegistry()).clock();
  }

  /**
   * Has a persistence unit that is being built leave the transactions of its feed's handlers to
   * Spring.
   *
   * @param run takes what opens the entity manager, and the work to do with it
   * @param callbacks counts the synchronizations of the thread's transaction
   */
  public static void manageFeedTransactions(
      Map<String, Object> settings,
      BiConsumer<Supplier<EntityManager>, Consumer<EntityManager>> run,
      IntSupplier callbacks) {
    settings.put(
        HandlerTransactions.SETTING,
        new HandlerTransactions() {
          @Override
          public void run(Supplier<EntityManager> open, Consumer<EntityManager> work) {
            run.accept(open, work);
          }

          @Override
          public int callbacks() {
            return callbacks.getAsInt();
          }
        });
  }

  /** Adds the table of requests to a persistence unit that is being built. */
  public static void addRequestTable(MetadataBuildingContext context) {
    Database database = new Settings(context.getBootstrapContext().getServiceRegistry()).database();
    OwnTable table = new OwnTable(context, database, TABLE);
    table.primaryKey(OwnTable.required(table.ascii("request_key", SHA_256_DIGITS)));
    OwnTable.required(table.ascii("fingerprint", SHA_256_DIGITS));
    Column expiry = table.time("expires_at");
    table.column("status", Integer.class, null);
    table.column("headers", String.class, database.documentType());
    table.column("body", byte[].class, database.binaryType());
    table.index("expiry", expiry);
  }

  /** The table of requests, in an entity manager's transaction. */
  public static RequestTable requestTable(EntityManager entityManager) {
    return new RequestTable(entityManager.unwrap(SessionImplementor.class));
  }

  /** Works on the table of requests in a new transaction, on a thread that needs no tenant. */
  public static <R> R inNewTransaction(
      EntityManagerFactory factory, Function<RequestTable, R> work) {
    return Tenants.callApart(
        unwrap(factory), null, session -> work.apply(new RequestTable(session)));
  }

  private static SessionFactoryImplementor unwrap(EntityManagerFactory factory) {
    return factory.unwrap(SessionFactoryImplementor.class);
  }

  /**
   * A committed row of the table of requests.
   *
   * @param response null only if the handler committed on its own, as DDL may, and is still running
   */
  public record Request(String fingerprint, Instant expiry, @Nullable Response response) {}

  /**
   * An HTTP response as it is stored.
   *
   * @param body null if it was too large to store
   */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  public record Response(int status, Map<String, List<String>> headers, byte @Nullable [] body) {}

  /**
   * The table of requests in one transaction. Keys and fingerprints are SHA-256 hashes in hex.
   *
   * <p>A request claims its key by inserting the row in the handler's transaction. Only the lock on
   * that uncommitted row shows that it is running, so a crash leaves nothing to clean up.
   */
  public static final class RequestTable {
    private final SharedSessionContractImplementor session;
    private final Database database;
    private final String name;

    private RequestTable(SharedSessionContractImplementor session) {
      this.session = session;
      this.database = new Settings(session.getFactory().getServiceRegistry()).database();
      this.name = MappedTables.ownName(session.getFactory(), TABLE);
    }

    /** The transaction's tenant, if it has one. */
    public @Nullable String tenant() {
      return Objects.toString(session.getTenantIdentifierValue(), null);
    }

    /** Reads a row without locking it. */
    public Optional<Request> find(String key) {
      List<Request> rows = new ArrayList<>();
      Jdbc.query(
          session,
          new Sql("select fingerprint, expires_at, status, headers, body from " + name)
              .add(" where request_key = ?", Sql.value(key)),
          row -> rows.add(read(row)));
      return rows.stream().findFirst();
    }

    /**
     * Inserts a row, or returns false at once if another transaction has the key, committed or not.
     * This transaction must then roll back.
     */
    public boolean claim(String key, String fingerprint, Instant expiry) {
      return NoWait.insert(
          session,
          database,
          name + " (request_key, fingerprint, expires_at)",
          HexFormat.fromHexDigitsToLong(key, 0, 16),
          key,
          fingerprint,
          database.timeValue(expiry));
    }

    /** Adds the response to the row that this transaction claimed. False if that row is gone. */
    public boolean complete(String key, Response response) {
      int[] updated =
          Jdbc.batch(
              session,
              "update "
                  + name
                  + " set status = ?, headers = ?, body = ? where request_key = ? and status is null",
              List.of(
                  List.of(
                      Sql.value(response.status()),
                      Sql.value(Json.write(response.headers())),
                      (statement, position, options) ->
                          statement.setBytes(position, response.body()),
                      Sql.value(key))));
      return updated[0] == 1;
    }

    public List<String> expiredKeys(Instant now, int limit) {
      List<String> keys = new ArrayList<>();
      Jdbc.query(
          session,
          new Sql("select request_key from " + name)
              .add(" where expires_at <= ? order by expires_at", Sql.value(database.timeValue(now)))
              .add(database.limits().first(limit)),
          row -> keys.add(row.getString(1)));
      return keys;
    }

    /**
     * Deletes those of the rows that have expired, and returns their keys. It must be the
     * transaction's first work.
     */
    public List<String> deleteExpired(List<String> keys, Instant now) {
      // Otherwise a row that is gone would get a gap lock, and other keys would seem to be claimed.
      database.useReadCommitted(session);
      String delete = "delete from " + name + " where request_key = ? and expires_at <= ?";
      List<String> deleted = new ArrayList<>();
      for (String key : new TreeSet<>(keys)) {
        if (NoWait.write(session, database, delete, key, database.timeValue(now))) {
          deleted.add(key);
        }
      }
      return deleted;
    }

    private Request read(ResultSet row) throws SQLException {
      String headers = row.getString(4);
      return new Request(
          row.getString(1),
          database.readTime(row, 2),
          headers == null
              ? null
              : new Response(row.getInt(3), Json.readLists(headers), row.getBytes(5)));
    }
  }
}
