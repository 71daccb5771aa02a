package dev.smartid.testing;

import com.zaxxer.hikari.HikariDataSource;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.spi.PersistenceUnitInfo;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.function.Function;
import org.hibernate.jpa.HibernatePersistenceProvider;

/** A persistence unit on a scratch database, started as a container would start it. */
public final class Unit implements AutoCloseable {
  private volatile boolean snapshotCheckOff;
  private final HikariDataSource pool =
      new HikariDataSource() {
        @Override
        public Connection getConnection() throws SQLException {
          Connection connection = super.getConnection();
          if (snapshotCheckOff) {
            try (Statement statement = connection.createStatement()) {
              statement.execute("set innodb_snapshot_isolation = off");
            }
          }
          return connection;
        }
      };
  private final StatementLog log = new StatementLog();
  private final EntityManagerFactory factory;

  /** Under JTA, each entity manager closes before its commit. */
  private final boolean jta;

  public Unit(Scratch scratch, List<Class<?>> classes, Map<String, Object> settings) {
    pool.setJdbcUrl(scratch.url());
    pool.setUsername(scratch.user());
    pool.setPassword(scratch.password());
    pool.setMinimumIdle(1);
    pool.setMaximumPoolSize(20);
    Map<String, Object> all = new HashMap<>();

    all.put("hibernate.hbm2ddl.auto", "create-only");
    all.put("hibernate.hbm2ddl.halt_on_error", "true");
    all.put("hibernate.jdbc.batch_size", "50");
    all.put("hibernate.cache.use_second_level_cache", "false");
    all.putAll(Partitioning.settings());
    all.putAll(settings);
    jta = all.containsKey("jakarta.persistence.jtaDataSource");
    if (!jta) {
      all.putIfAbsent("jakarta.persistence.nonJtaDataSource", log.watching(pool));
    }
    try {
      factory =
          new HibernatePersistenceProvider()
              .createContainerEntityManagerFactory(describe(classes), all);
    } catch (RuntimeException e) {
      pool.close();
      throw e;
    }
    Partitioning.applyIfAsked(this, scratch);
  }

  public EntityManagerFactory factory() {
    return factory;
  }

  public StatementLog log() {
    return log;
  }

  public int connectionsInUse() {
    return pool.getHikariPoolMXBean().getActiveConnections();
  }

  /** Whether the server refuses to write a row that is newer than the transaction's snapshot. */
  public boolean checksSnapshot() {
    return pool.getJdbcUrl().startsWith("jdbc:mariadb:")
        && !sql("show global variables where Variable_name = 'innodb_snapshot_isolation' and Value = 'ON'")
            .isEmpty();
  }

  /** Switches that off for the unit's connections, and returns what switches it on again. */
  Runnable suspendSnapshotCheck() {
    snapshotCheckOff = checksSnapshot();
    return () -> {
      if (snapshotCheckOff) {
        snapshotCheckOff = false;
        pool.getHikariPoolMXBean().softEvictConnections();
      }
    };
  }

  /**
   * The round trips of a transaction that begins with an upsert of an existing row. Where the
   * server {@link #checksSnapshot}, it leaves out the four by which that waits for other writers.
   */
  public List<String> tripsOfUpsert(Runnable transaction) {
    List<String> trips = log.during(transaction);
    return checksSnapshot() ? trips.subList(4, trips.size()) : trips;
  }

  /**
   * Grows the pool, one connection at a time. When many threads ask at once, it can stop short of
   * its maximum, and leave some of them waiting for the others to finish.
   */
  void openConnections(int count) {
    if (count > 0) {
      try (Connection held = pool.getConnection()) {
        held.clearWarnings();
        openConnections(count - 1);
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  /** Runs work in a new entity manager and transaction, and commits. */
  public <T> T call(Function<EntityManager, T> work) {
    if (jta) {
      return JtaTransactions.of(factory)
          .call(
              () -> {
                try (EntityManager em = factory.createEntityManager()) {
                  return work.apply(em);
                }
              });
    }
    try (EntityManager em = factory.createEntityManager()) {
      em.getTransaction().begin();
      try {
        T result = work.apply(em);
        em.getTransaction().commit();
        return result;
      } finally {
        if (em.getTransaction().isActive()) {
          em.getTransaction().rollback();
        }
      }
    }
  }

  public void run(Consumer<EntityManager> work) {
    Object unused =
        call(
            em -> {
              work.accept(em);
              return em;
            });
  }

  /** Runs SQL past Hibernate, and returns the first column of any result. */
  public List<Object> sql(String sql) {
    try (Connection connection = pool.getConnection();
        Statement statement = connection.createStatement()) {
      List<Object> values = new ArrayList<>();
      if (statement.execute(sql)) {
        ResultSet rows = statement.getResultSet();
        while (rows.next()) {
          values.add(rows.getObject(1));
        }
      }
      return values;
    } catch (SQLException e) {
      throw new IllegalStateException(sql, e);
    }
  }

  public long count(String from) {
    return ((Number) sql("select count(*) from " + from).get(0)).longValue();
  }

  /** Empties every table of the default schema. */
  public void wipe(Database database) {
    try (Connection connection = pool.getConnection();
        Statement statement = connection.createStatement()) {
      List<String> tables = new ArrayList<>();
      String quote = connection.getMetaData().getIdentifierQuoteString();
      ResultSet rows =
          connection
              .getMetaData()
              .getTables(
                  connection.getCatalog(), connection.getSchema(), "%", new String[] {"TABLE"});
      while (rows.next()) {
        String name = rows.getString("TABLE_NAME");
        if (!database.isSequence(name)) {
          tables.add(quote + name + quote);
        }
      }
      if (database == Database.POSTGRESQL) {
        truncateUsed(statement, tables);
        return;
      }
      String checks =
          database == Database.H2 ? "set referential_integrity " : "set foreign_key_checks = ";
      statement.execute(checks + "false");
      for (String table : tables) {
        statement.execute("delete from " + table);
      }
      statement.execute(checks + "true");
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** PostgreSQL gives each truncated table and index a new file, even if it was empty. */
  private static void truncateUsed(Statement statement, List<String> tables) throws SQLException {
    ResultSet used =
        statement.executeQuery(
            "select string_agg(t, ', ') from unnest(array['%s']) t where pg_relation_size(t::regclass) > 0"
                .formatted(String.join("', '", tables)));
    used.next();
    if (used.getString(1) != null) {
      statement.execute("truncate " + used.getString(1) + " cascade");
    }
  }

  @Override
  public void close() {
    factory.close();
    pool.close();
  }

  /** A proxy, as the interface differs between the versions of Jakarta Persistence. */
  private static PersistenceUnitInfo describe(List<Class<?>> classes) {
    ClassLoader loader = classes.get(0).getClassLoader();
    InvocationHandler answers =
        (proxy, method, arguments) ->
            switch (method.getName()) {
              case "getPersistenceUnitName", "toString" -> "test";
              case "getManagedClassNames" -> classes.stream().map(Class::getName).toList();
              case "excludeUnlistedClasses" -> true;
              case "getProperties" -> new Properties();
              case "getClassLoader" -> loader;
              default -> method.getReturnType() == List.class ? List.of() : null;
            };
    return (PersistenceUnitInfo)
        Proxy.newProxyInstance(loader, new Class<?>[] {PersistenceUnitInfo.class}, answers);
  }
}
