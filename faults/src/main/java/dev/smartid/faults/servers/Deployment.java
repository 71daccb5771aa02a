package dev.smartid.faults.servers;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** The servers that two applications, 0 and 1, write to. */
public final class Deployment {
  private final List<Server> servers;
  private final List<Server> inUse;

  private Deployment(List<Server> servers) {
    this.servers = servers;
    this.inUse =
        new CopyOnWriteArrayList<>(List.of(servers.get(0), servers.get(1 % servers.size())));
  }

  /** What can be deployed. */
  public enum Kind {
    POSTGRESQL,
    MARIADB,
    MYSQL,
    GALERA
  }

  public static Deployment start(Kind kind, Sandbox sandbox) throws IOException {
    return new Deployment(
        switch (kind) {
          case POSTGRESQL -> List.of(Postgresql.start(sandbox));
          case MARIADB -> List.of(Mariadb.start(sandbox));
          case MYSQL -> List.of(Mysql.start(sandbox));
          case GALERA -> Mariadb.startCluster(sandbox, 3);
        });
  }

  public List<Server> servers() {
    return servers;
  }

  public Server serverOf(int application) {
    return inUse.get(application);
  }

  /**
   * Kills an application's server, and starts it again. In a cluster the application moves to the
   * idle node for good.
   *
   * @param withoutIt runs while a cluster lacks the node
   */
  public void crash(int application, Runnable withoutIt) {
    Server victim = serverOf(application);
    Optional<Server> idle = servers.stream().filter(server -> !inUse.contains(server)).findFirst();
    victim.kill();
    if (idle.isPresent()) {
      inUse.set(application, idle.get());
      withoutIt.run();
    }
    victim.start();
  }
}
