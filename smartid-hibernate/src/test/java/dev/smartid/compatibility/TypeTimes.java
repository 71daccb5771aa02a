package dev.smartid.compatibility;

import dev.smartid.testing.Unit;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.time.Instant;
import java.util.Calendar;
import java.util.Map;
import java.util.TimeZone;
import java.util.TreeMap;
import org.hibernate.Session;

/** Reads {@code smartid_types}. */
public final class TypeTimes {
  private TypeTimes() {}

  /** The time from which each type's history is complete. */
  public static Map<String, Instant> of(Unit unit) {
    Map<String, Instant> times = new TreeMap<>();
    Calendar utc = Calendar.getInstance(TimeZone.getTimeZone("UTC"));
    unit.run(
        em ->
            em.unwrap(Session.class)
                .doWork(
                    connection -> {
                      try (PreparedStatement select =
                              connection.prepareStatement(
                                  "select entity_type, complete_from from smartid_types");
                          ResultSet rows = select.executeQuery()) {
                        while (rows.next()) {
                          times.put(rows.getString(1), rows.getTimestamp(2, utc).toInstant());
                        }
                      }
                    }));
    return times;
  }
}
