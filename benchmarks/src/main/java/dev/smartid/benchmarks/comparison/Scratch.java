package dev.smartid.benchmarks.comparison;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A database that lasts for one run, and the pool that all contenders share. */
final class Scratch implements AutoCloseable {
  final Database database;
  final HikariDataSource pool;
  private final String name = "smartid_bench_" + UUID.randomUUID().toString().substring(0, 8);
  private final boolean ownsPool;
  private @Nullable HikariDataSource relayedPool;
  private volatile Link link = Link.LOOPBACK;

  Scratch(Database database, int connections) {
    this.database = database;
    this.ownsPool = true;
    create();
    // On MySQL, a peer's sequence is a table, which takes a connection of its own.
    this.pool = configure(new SwitchingPool(), database.serverAddress(), connections + 1);
  }

  private Scratch(Scratch other) {
    this.database = other.database;
    this.pool = other.pool;
    this.ownsPool = false;
    create();
  }

  /**
   * Another database, beside one with a single connection, to be {@link #select}ed before each use.
   * They share that connection if they can, as two of a server's threads can differ by a third in
   * speed.
   */
  Scratch beside() {
    return database == Database.POSTGRESQL ? new Scratch(database, 1) : new Scratch(this);
  }

  /** Has a shared connection use this database. */
  Scratch select() {
    try (Connection connection = pool.getConnection()) {
      // The pool would undo a change that it knows of. PostgreSQL ignores it.
      connection.unwrap(Connection.class).setCatalog(name);
      return this;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Opens the connections of {@link Link#NETWORK}. */
  void connectThrough(Relay relay) {
    relayedPool = configure(new HikariDataSource(), relay.address(), pool.getMaximumPoolSize());
  }

  /** Chooses the way of the transactions that follow. */
  void use(Link link) {
    this.link = link;
  }

  /** Runs a statement, and returns the first column of its result as text, if it has one. */
  List<String> execute(String sql) {
    try (Connection connection = pool.getConnection();
        Statement statement = connection.createStatement()) {
      List<String> values = new ArrayList<>();
      if (statement.execute(sql)) {
        try (ResultSet rows = statement.getResultSet()) {
          while (rows.next()) {
            values.add(rows.getString(1));
          }
        }
      }
      connection.commit();
      return values;
    } catch (SQLException e) {
      throw new IllegalStateException(sql, e);
    }
  }

  long number(String sql) {
    return Long.parseLong(execute(sql).get(0));
  }

  /** The names of the tables that begin with a prefix. */
  List<String> tables(String prefix) {
    return execute(
            "select table_name from information_schema.tables where table_schema = "
                + (database == Database.POSTGRESQL ? "current_schema()" : "database()"))
        .stream()
        .filter(table -> table.startsWith(prefix))
        .toList();
  }

  /** Gives the planner what a database in use would have. */
  void analyze() {
    tables("").forEach(table -> execute(database.analyze(table)));
  }

  /**
   * The bytes of a table and its indexes. InnoDB reserves whole megabytes, so its used pages count.
   */
  long bytes(String table) {
    if (database == Database.POSTGRESQL) {
      return number("select pg_total_relation_size('%s')".formatted(table));
    }
    // MariaDB reports one page for an index that is smaller than its sample.
    execute("alter table %s stats_sample_pages = 1".formatted(table));
    execute(database.analyze(table));
    long bytes =
        number(
            "select sum(stat_value) * @@innodb_page_size from mysql.innodb_index_stats where database_name = database() and table_name = '%s' and stat_name = 'n_leaf_pages'"
                .formatted(table));
    execute("alter table %s stats_sample_pages = default".formatted(table));
    execute(database.analyze(table));
    return bytes;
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
    if (relayedPool != null) {
      relayedPool.close();
    }
    if (ownsPool) {
      pool.close();
    }
    onServer("drop database " + name);
  }

  private void create() {
    onServer("create database " + name + " " + database.createOptions);
  }

  private HikariDataSource configure(
      HikariDataSource source, InetSocketAddress address, int connections) {
    String url = database.url(address, name);
    source.setJdbcUrl(url);
    database.driverSettings.forEach(
        (setting, value) -> {
          if (!url.contains(setting + "=")) {
            source.addDataSourceProperty(setting, value);
          }
        });
    source.setMaximumPoolSize(connections);
    source.setAutoCommit(false);
    return source;
  }

  private void onServer(String sql) {
    try (Connection connection = DriverManager.getConnection(database.serverUrl());
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    } catch (SQLException e) {
      throw new IllegalStateException(sql, e);
    }
  }

  private final class SwitchingPool extends HikariDataSource {
    @Override
    public Connection getConnection() throws SQLException {
      return link == Link.NETWORK
          ? requireNonNull(relayedPool).getConnection()
          : super.getConnection();
    }
  }
}
