package dev.smartid.faults.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** Sets up a small MySQL, as durable as it is by default. */
final class Mysql {
  /** Names the program. MariaDB installs a {@code mysqld} too, so the path is not searched. */
  private static final String VARIABLE = "SMARTID_MYSQLD";

  private Mysql() {}

  static Server start(Sandbox sandbox) throws IOException {
    Path program = program();
    List<String> command =
        List.of(
            program.toString(),
            "--no-defaults",
            "--basedir=" + program.resolve("../..").normalize(),
            "--datadir=" + sandbox.path("mysql"),
            "--innodb-buffer-pool-size=32M",
            "--innodb-redo-log-capacity=64M",
            "--secure-file-priv=NULL",
            "--mysqlx=OFF");
    String password = UUID.randomUUID().toString();
    Path script =
        sandbox.write(
            "shop.sql",
            """
            create database shop character set utf8mb4;
            create user shop@'%1$s' identified by '%2$s';
            grant all on shop.* to shop@'%1$s';
            """
                .formatted(Sandbox.LOOPBACK, password));
    sandbox.run("install", with(command, "--initialize", "--init-file=" + script));
    int port = sandbox.freePort();
    Server server =
        new Server(
            sandbox,
            "mysql",
            port,
            // Without TLS, as the relay looks for commits.
            "jdbc:mysql://"
                + Sandbox.LOOPBACK
                + ":%d/shop?sslMode=DISABLED&allowPublicKeyRetrieval=true&user=shop&password="
                + password,
            with(
                command,
                "--bind-address=" + Sandbox.LOOPBACK,
                "--port=" + port,
                "--socket=" + sandbox.path("mysql.sock"),
                "--log-bin-trust-function-creators", // or only SUPER may create the triggers
                "--skip-name-resolve"),
            "select 1");
    server.start();
    return server;
  }

  private static Path program() throws IOException {
    Path program = Path.of(System.getenv().getOrDefault(VARIABLE, ""));
    if (!Files.isRegularFile(program) || !Files.isExecutable(program)) {
      throw new IllegalStateException(
          "Set %s to the path of MySQL's mysqld. '%s' is not a program."
              .formatted(VARIABLE, program));
    }
    return program.toRealPath();
  }

  private static List<String> with(List<String> command, String... options) {
    return Stream.concat(command.stream(), Stream.of(options)).toList();
  }
}
