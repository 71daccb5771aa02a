package dev.smartid.benchmarks.comparison;

/** The databases, and the few statements in which they differ. */
enum Database {
  POSTGRESQL(
      "PostgreSQL",
      "create database %s template template0 encoding 'UTF8' locale 'C'",
      "analyze %s",
      "select pg_total_relation_size('%s')"),
  MARIADB(
      "MariaDB",
      "create database %s character set utf8mb4 collate utf8mb4_bin",
      "analyze table %s",
      "select data_length + index_length from information_schema.tables where table_schema = database() and table_name = '%s'"),
  H2("H2", "", "analyze table %s", "");

  final String title;

  /** It compares text byte by byte, so that no contender's ids cost more than another's. */
  final String create;

  final String analyze;

  /** The bytes of a table and its indexes, where the database tells. */
  final String size;

  Database(String title, String create, String analyze, String size) {
    this.title = title;
    this.create = create;
    this.analyze = analyze;
    this.size = size;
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
}
