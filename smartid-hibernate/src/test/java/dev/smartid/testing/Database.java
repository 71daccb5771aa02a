package dev.smartid.testing;

import java.util.List;

/** The databases that the library supports. */
public enum Database {
  H2,
  POSTGRESQL,
  MARIADB,
  MYSQL;

  /**
   * Returns the databases of this run. H2 needs nothing. The others come from the JDBC URLs in
   * {@code SMARTID_POSTGRESQL_URL}, {@code SMARTID_MARIADB_URL} and {@code SMARTID_MYSQL_URL}, or
   * else from Docker, or else are left out. {@code -Dsmartid.test.databases=h2,mariadb} leaves out
   * those it does not name.
   *
   * @throws IllegalStateException if one is left out and {@code SMARTID_REQUIRE_ALL_DATABASES} is
   *     {@code true}
   */
  public static List<Database> available() {
    return ThisRun.selection().included();
  }

  /**
   * Creates an empty database, which the caller closes.
   *
   * @throws IllegalStateException if there is no server, or it cannot be reached
   */
  public Scratch createScratch() {
    return ThisRun.server(this).createScratch();
  }

  /** Whether it is MariaDB or MySQL, which share their storage engine and most of their SQL. */
  public boolean isInnoDb() {
    return this == MARIADB || this == MYSQL;
  }

  /** Whether a table stands for a sequence. MySQL has none, so Hibernate keeps each in one row. */
  public boolean isSequence(String table) {
    return this == MYSQL && table.matches("(?i).*_seq(uence)?");
  }

  /** Whether its driver, by default, sends several selects in one round trip. */
  public boolean batchesSelects() {
    return this == POSTGRESQL || this == MARIADB;
  }

  String urlVariable() {
    return "SMARTID_" + name() + "_URL";
  }
}
