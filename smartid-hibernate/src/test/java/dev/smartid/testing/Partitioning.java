package dev.smartid.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Partitions a PostgreSQL's history table with the DDL in the manual. {@code
 * -Dsmartid.test.partitioned=true} does so in every {@link Unit} that has the table.
 */
public final class Partitioning {
  private static final Path PAGE = Path.of("../docs/reliability.md");
  private static final Pattern DDL =
      Pattern.compile("(?s)```sql\\n([^`]*partition by hash[^`]*)```");

  private static final boolean ASKED = Boolean.getBoolean("smartid.test.partitioned");

  private Partitioning() {}

  /** What the manual advises for a schema update. */
  static Map<String, Object> settings() {
    return ASKED
        ? Map.of("hibernate.hbm2ddl.extra_physical_table_types", "PARTITIONED TABLE")
        : Map.of();
  }

  /** Partitions the table of the default schema, with the versions that it holds. */
  public static void apply(Unit unit) {
    try {
      unit.sql(DDL.matcher(Files.readString(PAGE)).results().findFirst().orElseThrow().group(1));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void applyIfAsked(Unit unit, Scratch scratch) {
    if (ASKED
        && scratch.url().startsWith("jdbc:postgresql:")
        && unit.count("pg_class where oid = to_regclass('smartid_history') and relkind = 'r'")
            == 1) {
      apply(unit);
    }
  }
}
