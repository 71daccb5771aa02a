package dev.smartid.faults.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Sets up a small MariaDB, as durable as it is by default, or a Galera cluster of them. */
final class Mariadb {
  private static final String PACKAGE = "mariadb-server";
  private static final Path GALERA = Path.of("/usr/lib/galera/libgalera_smm.so");
  private static final List<String> SMALL =
      List.of("--innodb-buffer-pool-size=32M", "--innodb-log-file-size=16M");

  private final Sandbox sandbox;
  private final String driverOptions;
  private final String password = UUID.randomUUID().toString();

  private Mariadb(Sandbox sandbox, String driverOptions) {
    this.sandbox = sandbox;
    this.driverOptions = driverOptions;
  }

  static Server start(Sandbox sandbox) throws IOException {
    Mariadb mariadb = new Mariadb(sandbox, "");
    mariadb.install("mariadb");
    Server server = mariadb.server("mariadb", List.of(), "select 1");
    server.start();
    return server;
  }

  /** The first node founds the cluster. The others copy its files, as does a node after a crash. */
  static List<Server> startCluster(Sandbox sandbox, int size) throws IOException {
    if (!Files.exists(GALERA)) {
      throw Programs.missing(GALERA.toString(), "galera-4");
    }
    Programs.find("rsync", "rsync");
    Mariadb mariadb = new Mariadb(sandbox, "&useBulkStmtsForInserts=false");
    List<String> members = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      members.add(mariadb.freeAddress());
    }
    List<Server> nodes = new ArrayList<>();
    for (String member : members) {
      String name = "node" + nodes.size();
      Server node = mariadb.node(name, member, members);
      if (nodes.isEmpty()) {
        mariadb.install(name);
        node.start("--wsrep-new-cluster");
      } else {
        sandbox.run("mkdir", List.of("mkdir", name));
        node.start();
      }
      nodes.add(node);
    }
    return nodes;
  }

  private Server node(String name, String address, List<String> members) throws IOException {
    return server(
        name,
        List.of(
            "--wsrep-on",
            "--wsrep-provider=" + GALERA,
            "--binlog-format=row",
            "--log-bin-trust-function-creators", // or only SUPER may create the triggers
            "--innodb-autoinc-lock-mode=2",
            "--wsrep-node-name=" + name,
            "--wsrep-node-address=" + address,
            "--wsrep-cluster-address=gcomm://" + String.join(",", members),
            "--wsrep-sst-method=rsync",
            "--wsrep-sst-receive-address=" + freeAddress(),
            "--wsrep-provider-options=gmcast.listen_addr=tcp://%s;ist.recv_addr=%s;gcache.size=16M"
                .formatted(address, freeAddress())),
        "set statement wsrep_sync_wait = 15 for select 1 from information_schema.global_status where variable_name = 'wsrep_local_state_comment' and variable_value = 'Synced'");
  }

  private Server server(String name, List<String> options, String readiness) throws IOException {
    int port = sandbox.freePort();
    List<String> command = command("mariadbd", name);
    command.addAll(
        List.of(
            "--bind-address=" + Sandbox.LOOPBACK,
            "--port=" + port,
            "--socket=" + sandbox.path(name + ".sock"),
            "--skip-name-resolve"));
    command.addAll(options);
    return new Server(
        sandbox,
        name,
        port,
        "jdbc:mariadb://"
            + Sandbox.LOOPBACK
            + ":%d/shop?user=shop&password="
            + password
            + driverOptions,
        command,
        readiness);
  }

  private void install(String name) throws IOException {
    Path script =
        sandbox.write(
            "shop.sql",
            """
        flush privileges;
        create database shop character set utf8mb4;
        grant all on shop.* to shop@'%s' identified by '%s';
        """
                .formatted(Sandbox.LOOPBACK, password));
    List<String> command = command("mariadb-install-db", name);
    command.addAll(List.of("--skip-test-db", "--skip-name-resolve", "--extra-file=" + script));
    sandbox.run("install", command);
  }

  private List<String> command(String program, String name) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Programs.find(program, PACKAGE),
                "--no-defaults",
                "--datadir=" + sandbox.path(name)));
    command.addAll(SMALL);
    return command;
  }

  private String freeAddress() throws IOException {
    return Sandbox.LOOPBACK + ":" + sandbox.freePort();
  }
}
