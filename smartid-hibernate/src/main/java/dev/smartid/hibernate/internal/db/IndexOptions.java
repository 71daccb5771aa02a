package dev.smartid.hibernate.internal.db;

import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the unique indexes that say more than JDBC tells: included columns, prefixes and the like.
 */
public final class IndexOptions {
  private static final String POSTGRESQL_OPTIONS =
      """
      select x.relname, i.indnkeyatts
      from pg_catalog.pg_index i
      join pg_catalog.pg_class x on x.oid = i.indexrelid
      join pg_catalog.pg_class t on t.oid = i.indrelid
      join pg_catalog.pg_namespace n on n.oid = t.relnamespace
      where n.nspname = ? and t.relname = ? and i.indisunique
        and (i.indnkeyatts < i.indnatts or not i.indimmediate or i.indisreplident
          or pg_catalog.pg_get_indexdef(i.indexrelid) like '% NULLS NOT DISTINCT%'
          or exists (
            select 1 from pg_catalog.generate_series(0, i.indnkeyatts - 1) k
            join pg_catalog.pg_attribute a on a.attrelid = t.oid and a.attnum = i.indkey[k]
            join pg_catalog.pg_opclass o on o.oid = i.indclass[k]
            where a.attcollation <> i.indcollation[k] or not o.opcdefault))
      """;

  /** In capitals, which H2 takes whichever way it is told to treat the case of names. */
  private static final String H2_OPTIONS =
      """
      select i.INDEX_NAME, count(*) filter (where c.IS_UNIQUE)
      from INFORMATION_SCHEMA.INDEXES i
      join INFORMATION_SCHEMA.INDEX_COLUMNS c
        on c.INDEX_SCHEMA = i.INDEX_SCHEMA and c.INDEX_NAME = i.INDEX_NAME
      where i.TABLE_SCHEMA = ? and i.TABLE_NAME = ? and i.INDEX_TYPE_NAME = 'UNIQUE INDEX'
      group by i.INDEX_NAME
      having not every(c.IS_UNIQUE)
      """;

  private IndexOptions() {}

  /**
   * The names of a table's indexes of that kind, each with the most columns that its key can have.
   *
   * @param table as SQL names it
   * @param name as the catalog spells it; so is {@code schema}
   */
  public static Map<String, Integer> read(
      Database database,
      DatabaseMetaData metadata,
      String table,
      @Nullable String schema,
      String name)
      throws SQLException {
    Map<String, Integer> keySizes = new HashMap<>();
    Jdbc.RowHandler sized = row -> keySizes.put(row.getString(1), row.getInt(2));
    switch (database) {
      case H2 -> select(metadata, h2Options(metadata), sized, schema, name);
      case POSTGRESQL -> select(metadata, POSTGRESQL_OPTIONS, sized, schema, name);
      case MARIADB ->
          select(
              metadata,
              "show index from " + table + " where Non_unique = 0 and Sub_part is not null",
              row -> keySizes.put(row.getString("Key_name"), Integer.MAX_VALUE));
    }
    return keySizes;
  }

  /** An index has a say on nulls from H2 2.2 on. */
  private static String h2Options(DatabaseMetaData metadata) throws SQLException {
    return metadata.getDatabaseMajorVersion() > 2 || metadata.getDatabaseMinorVersion() >= 2
        ? H2_OPTIONS + " or max(i.NULLS_DISTINCT) <> 'YES'"
        : H2_OPTIONS;
  }

  private static void select(
      DatabaseMetaData metadata, String sql, Jdbc.RowHandler handler, @Nullable String... values)
      throws SQLException {
    try (PreparedStatement statement = metadata.getConnection().prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setString(i + 1, values[i]);
      }
      Jdbc.forEach(statement.executeQuery(), handler);
    }
  }
}
