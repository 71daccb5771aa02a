package dev.smartid.testing;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.Properties;
import java.util.UUID;
import org.mariadb.jdbc.Configuration;
import org.postgresql.Driver;

/** Creates and drops scratch databases on the server at a JDBC URL that holds its credentials. */
record Server(Database database, String url) {
  static final Server IN_MEMORY = new Server(Database.H2, "jdbc:h2:mem:");

  Scratch createScratch() {
    String name = "smartid_" + UUID.randomUUID().toString().replace("-", "");
    try {
      return switch (database) {
        case H2 -> h2(name);
        case POSTGRESQL -> postgresql(name);
        case MARIADB, MYSQL -> innoDb(name);
      };
    } catch (SQLException e) {
      String hint =
          database == Database.H2
              ? ""
              : " Check "
                  + database.urlVariable()
                  + ": the server must run, and the user may create databases.";
      throw new IllegalStateException("Cannot create a database on " + database + "." + hint, e);
    }
  }

  private Scratch h2(String name) throws SQLException {
    String base = url + name + ";USER=sa";
    DriverManager.getConnection(base + ";DB_CLOSE_DELAY=-1").close();
    // IFEXISTS keeps a late connection from quietly creating the database anew.
    String scratchUrl = url + name + ";IFEXISTS=TRUE;LOCK_TIMEOUT=30000";
    return new Scratch(scratchUrl, "sa", "", () -> drop(base, "shutdown"));
  }

  // A schema would be quicker, but Hibernate's validation finds sequences in any schema, and the
  // schemas that a test creates would outlive it.
  private Scratch postgresql(String name) throws SQLException {
    String scratchUrl = urlOf(name);
    execute(url, "create database " + name);
    Properties settings = Driver.parseURL(url, null);
    return new Scratch(
        scratchUrl,
        settings.getProperty("user", System.getProperty("user.name")),
        settings.getProperty("password", ""),
        () -> drop(url, "drop database " + name + " with (force)"));
  }

  // Without the timeout, a transaction that a failed test left open would block the drop for a day.
  private Scratch innoDb(String name) throws SQLException {
    String scratchUrl = urlOf(name);
    execute(url, "create database " + name + " character set utf8mb4");
    Configuration settings = Configuration.parse(url.replaceFirst("^jdbc:mysql:", "jdbc:mariadb:"));
    return new Scratch(
        scratchUrl,
        Objects.requireNonNullElse(settings.user(), System.getProperty("user.name")),
        Objects.requireNonNullElse(settings.password(), ""),
        () -> drop(url, "set lock_wait_timeout = 10", "drop database " + name));
  }

  private String urlOf(String name) {
    String scratchUrl = url.replaceFirst("^([^?/]*//[^?/]*)[^?]*", "$1/" + name);
    if (scratchUrl.equals(url)) {
      throw new IllegalStateException(database.urlVariable() + " must name its host, after '//'.");
    }
    return scratchUrl;
  }

  private static void drop(String url, String... statements) {
    try {
      execute(url, statements);
    } catch (SQLException e) {
      throw new IllegalStateException(
          "Cannot " + statements[statements.length - 1] + ". Is a transaction still open?", e);
    }
  }

  private static void execute(String url, String... statements) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }
}
