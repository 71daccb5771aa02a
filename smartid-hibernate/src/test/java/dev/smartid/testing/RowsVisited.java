package dev.smartid.testing;

import jakarta.persistence.EntityManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.regex.Pattern;
import org.hibernate.Session;

/** Asks a database how many rows and index entries of the library's tables some reads visit. */
public final class RowsVisited {
  private static final Pattern SCAN_COUNT = Pattern.compile("scanCount: (\\d+)");

  private RowsVisited() {}

  public static long during(Database database, Unit unit, EntityManager em, Runnable reads) {
    if (database == Database.H2) { // which keeps no running count
      return unit.log().boundQueriesDuring(reads).stream()
          .filter(query -> query.sql().matches("(?s).* from smartid_(history|trash).*"))
          .mapToLong(query -> scanCount(em, query))
          .sum();
    }
    long before = soFar(database, em);
    reads.run();
    return soFar(database, em) - before;
  }

  private static long scanCount(EntityManager em, StatementLog.BoundQuery query) {
    return em.unwrap(Session.class)
        .doReturningWork(
            connection -> {
              try (PreparedStatement explain =
                  connection.prepareStatement("explain analyze " + query.sql())) {
                query.bind(explain);
                ResultSet plan = explain.executeQuery();
                plan.next();
                return SCAN_COUNT
                    .matcher(plan.getString(1))
                    .results()
                    .mapToLong(count -> Long.parseLong(count.group(1)))
                    .sum();
              }
            });
  }

  /** MariaDB's count includes the entities' own tables, and temporary ones. */
  private static long soFar(Database database, EntityManager em) {
    String sql =
        switch (database) {
          case POSTGRESQL ->
              "select sum(pg_stat_get_xact_tuples_returned(oid)) from pg_class where relname like 'smartid%'";
          case MARIADB ->
              "select sum(variable_value) from information_schema.session_status where variable_name in"
                  + " ('HANDLER_READ_KEY', 'HANDLER_READ_NEXT', 'HANDLER_READ_PREV', 'HANDLER_READ_RND_NEXT', 'HANDLER_ICP_ATTEMPTS')";
          default ->
              "select sum(count_fetch) from performance_schema.table_io_waits_summary_by_table where object_schema = database() and object_name like 'smartid%'";
        };
    return ((Number) em.createNativeQuery(sql).getSingleResult()).longValue();
  }
}
