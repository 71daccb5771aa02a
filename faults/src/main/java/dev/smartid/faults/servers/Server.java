package dev.smartid.faults.servers;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One database process, which can be killed and started again on its files. */
public final class Server {
  private final Sandbox sandbox;
  private final String name;
  private final int port;
  private final String urlFormat;
  private final List<String> command;
  private final String readiness;
  private @Nullable Process process;

  /**
   * @param urlFormat with {@code %d} for the port
   * @param readiness a select that has a row once the server takes work
   */
  Server(
      Sandbox sandbox,
      String name,
      int port,
      String urlFormat,
      List<String> command,
      String readiness) {
    this.sandbox = sandbox;
    this.name = name;
    this.port = port;
    this.urlFormat = urlFormat;
    this.command = command;
    this.readiness = readiness;
  }

  public int port() {
    return port;
  }

  public String url() {
    return urlThrough(port);
  }

  public String urlThrough(int relayPort) {
    return String.format(Locale.ROOT, urlFormat, relayPort);
  }

  /** Runs a select on a connection of its own, and returns the first value. */
  public Optional<String> select(String sql) {
    try (Connection connection = DriverManager.getConnection(url());
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      return rows.next() ? Optional.of(rows.getString(1)) : Optional.empty();
    } catch (SQLException e) {
      throw new IllegalStateException(name + " failed on: " + sql, e);
    }
  }

  /** Waits until a Galera node has applied what the cluster has committed. */
  public void catchUp() {
    Patience.until(name + " to catch up", this::isReady);
  }

  /** Tries again if it exits, as PostgreSQL does until the last process of a crash has gone. */
  void start(String... options) {
    List<String> line = Stream.concat(command.stream(), Stream.of(options)).toList();
    for (int tries = 0; tries < 20; tries++) {
      Process started = sandbox.startServer(name, line);
      process = started;
      Patience.until(name + " to start", () -> !started.isAlive() || isReady());
      if (started.isAlive()) {
        return;
      }
    }
    throw new IllegalStateException(name + " does not start.");
  }

  void kill() {
    Sandbox.kill(requireNonNull(process));
  }

  private boolean isReady() {
    try {
      return select(readiness).isPresent();
    } catch (IllegalStateException e) {
      return false;
    }
  }
}
