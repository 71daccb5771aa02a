package dev.smartid.benchmarks.comparison;

import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Map;

/** The databases, and the few statements in which they differ. */
@SuppressWarnings("ImmutableEnumChecker") // the maps are unmodifiable
enum Database {
  POSTGRESQL("PostgreSQL", "template template0 encoding 'UTF8' locale 'C'", Map.of()),
  MARIADB("MariaDB", "character set utf8mb4 collate utf8mb4_bin", Map.of()),
  // Otherwise Connector/J sends a batch row by row, after asking whether the session is read-only.
  MYSQL(
      "MySQL",
      "character set utf8mb4 collate utf8mb4_0900_bin",
      Map.of("rewriteBatchedStatements", "true", "useLocalSessionState", "true"));

  final String title;

  /** Those of a new database. It compares text byte by byte, so all ids cost the same. */
  final String createOptions;

  /** They apply unless the server's URL sets them. */
  final Map<String, String> driverSettings;

  Database(String title, String createOptions, Map<String, String> driverSettings) {
    this.title = title;
    this.createOptions = createOptions;
    this.driverSettings = driverSettings;
  }

  String analyze(String table) {
    return (this == POSTGRESQL ? "analyze " : "analyze table ") + table;
  }

  /** The server's URL, from the variable that the tests use too. */
  String serverUrl() {
    String variable = "SMARTID_" + name() + "_URL";
    String url = System.getenv(variable);
    if (url == null || url.isBlank()) {
      throw new IllegalStateException(
          "Set %s to a JDBC URL, or leave %s out with databases=.".formatted(variable, title));
    }
    return url;
  }

  InetSocketAddress serverAddress() {
    URI server = URI.create(serverUrl().replaceFirst("^jdbc:[^/]*(//[^/?]*).*", "$1"));
    int defaultPort = this == POSTGRESQL ? 5432 : 3306;
    return new InetSocketAddress(
        server.getHost(), server.getPort() < 0 ? defaultPort : server.getPort());
  }

  /** The URL of another database of the server, which is reached at some address. */
  String url(InetSocketAddress address, String database) {
    String host = address.getHostString();
    return serverUrl()
        .replaceFirst(
            "//[^?]*",
            "//%s:%s/%s"
                .formatted(
                    host.contains(":") ? "[" + host + "]" : host, address.getPort(), database));
  }
}
