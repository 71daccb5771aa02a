package dev.smartid.benchmarks.comparison;

import com.zaxxer.hikari.HikariDataSource;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A database that lasts for one run, and the pool that all contenders share. */
final class Scratch implements AutoCloseable {
  final Database database;
  final HikariDataSource pool;
  private final String name = "smartid_bench_" + UUID.randomUUID().toString().substring(0, 8);
  private final boolean ownsPool;
  private volatile @Nullable AtomicInteger executions;

  Scratch(Database database, int connections) {
    this.database = database;
    this.pool = new CountingPool();
    this.ownsPool = true;
    if (database == Database.H2) {
      pool.setJdbcUrl("jdbc:h2:mem:" + name + ";QUERY_CACHE_SIZE=256");
    } else {
      onServer(database.create.formatted(name));
      pool.setJdbcUrl(database.serverUrl().replaceFirst("(//[^/?]*)/?[^?]*", "$1/" + name));
    }
    pool.setMaximumPoolSize(connections);
    pool.setAutoCommit(false);
  }

  private Scratch(Scratch other) {
    this.database = other.database;
    this.pool = other.pool;
    this.ownsPool = false;
    onServer(database.create.formatted(name));
  }

  /**
   * Another database, beside one with a single connection, to be {@link #select}ed before each use.
   * On MariaDB they share that connection, as two of its threads can differ by a third in speed.
   */
  Scratch beside() {
    return database == Database.MARIADB ? new Scratch(this) : new Scratch(database, 1);
  }

  /** Has a shared connection use this database. */
  Scratch select() {
    if (database == Database.MARIADB) {
      execute("use " + name);
    }
    return this;
  }

  /** How many statements some work executes. A batch counts once. */
  int statementsOf(Runnable work) {
    AtomicInteger count = new AtomicInteger();
    executions = count;
    try {
      work.run();
      return count.get();
    } finally {
      executions = null;
    }
  }

  /** Runs a statement, and returns the first value of its result as text, if it has one. */
  String execute(String sql) {
    try (Connection connection = pool.getConnection();
        Statement statement = connection.createStatement()) {
      String value = "";
      if (statement.execute(sql) && statement.getResultSet().next()) {
        value = statement.getResultSet().getString(1);
      }
      connection.commit();
      return value;
    } catch (SQLException e) {
      throw new IllegalStateException(sql, e);
    }
  }

  long number(String sql) {
    return Long.parseLong(execute(sql));
  }

  String version() {
    try (Connection connection = pool.getConnection()) {
      return database.title
          + " "
          + connection.getMetaData().getDatabaseProductVersion().replaceFirst("[ -].*", "");
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    if (ownsPool) {
      pool.close();
    }
    if (database != Database.H2) {
      onServer("drop database " + name);
    }
  }

  private void onServer(String sql) {
    try (Connection connection = DriverManager.getConnection(database.serverUrl());
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    } catch (SQLException e) {
      throw new IllegalStateException(sql, e);
    }
  }

  /** Stands between contender and driver only while statements are counted. */
  private final class CountingPool extends HikariDataSource {
    @Override
    public Connection getConnection() throws SQLException {
      AtomicInteger count = executions;
      return count == null
          ? super.getConnection()
          : (Connection) counting(Connection.class, super.getConnection(), count);
    }

    private static Object counting(Class<?> type, Object target, AtomicInteger count) {
      return Proxy.newProxyInstance(
          Scratch.class.getClassLoader(),
          new Class<?>[] {type},
          (proxy, method, arguments) -> {
            if (method.getName().equals("equals")) {
              return proxy == arguments[0];
            }
            if (method.getName().startsWith("execute")) {
              count.incrementAndGet();
            }
            try {
              Object result = method.invoke(target, arguments);
              return result instanceof Statement
                  ? counting(method.getReturnType(), result, count)
                  : result;
            } catch (InvocationTargetException e) {
              throw e.getCause();
            }
          });
    }
  }
}
