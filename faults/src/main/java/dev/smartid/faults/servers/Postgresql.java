package dev.smartid.faults.servers;

import java.io.IOException;
import java.util.List;
import java.util.UUID;

/** Sets up a small PostgreSQL, as durable as it is by default. */
final class Postgresql {
  private Postgresql() {}

  static Server start(Sandbox sandbox) throws IOException {
    String password = UUID.randomUUID().toString();
    String data = "--pgdata=" + sandbox.path("data");
    sandbox.run(
        "initdb",
        List.of(
            Programs.find("initdb", "postgresql"),
            data,
            "--username=shop",
            "--auth=scram-sha-256",
            "--pwfile=" + sandbox.write("password", password),
            "--encoding=UTF8",
            "--no-locale",
            "--no-sync"));
    int port = sandbox.freePort();
    Server server =
        new Server(
            sandbox,
            "postgresql",
            port,
            "jdbc:postgresql://" + Sandbox.LOOPBACK + ":%d/postgres?user=shop&password=" + password,
            List.of(
                Programs.find("postgres", "postgresql"),
                "-D",
                sandbox.path("data").toString(),
                "--listen_addresses=" + Sandbox.LOOPBACK,
                "--port=" + port,
                "--unix_socket_directories=",
                "--shared_buffers=32MB",
                "--dynamic_shared_memory_type=mmap",
                "--deadlock_timeout=50ms"),
            "select 1");
    server.start();
    return server;
  }
}
