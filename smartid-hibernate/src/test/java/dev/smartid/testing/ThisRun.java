package dev.smartid.testing;

import java.util.EnumMap;
import java.util.Map;

/** The selection and the servers that all tests of this JVM share, each made on first use. */
final class ThisRun {
  private static final Map<Database, Server> servers = new EnumMap<>(Database.class);
  private static Selection selection;

  private ThisRun() {}

  static synchronized Selection selection() {
    if (selection == null) {
      selection =
          new Selection(
              System.getenv(),
              System.getProperty(Selection.NARROWING, ""),
              Containers::dockerExists);
    }
    return selection;
  }

  static synchronized Server server(Database database) {
    return servers.computeIfAbsent(database, ThisRun::find);
  }

  /** Returns what was left out; nothing if no test asked which databases there are. */
  static synchronized String leftOut() {
    return selection == null ? "" : selection.leftOut();
  }

  private static Server find(Database database) {
    if (database == Database.H2) {
      return Server.IN_MEMORY;
    }
    String url = System.getenv().getOrDefault(database.urlVariable(), "");
    if (!url.isBlank()) {
      return new Server(database, url.strip());
    }
    if (!Containers.dockerExists()) {
      throw new IllegalStateException(
          database + " needs Docker or " + database.urlVariable() + ".");
    }
    return Containers.start(database);
  }
}
