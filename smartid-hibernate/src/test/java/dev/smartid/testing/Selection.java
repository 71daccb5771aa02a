package dev.smartid.testing;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Decides which databases a run covers, and says how to include each of the others. */
final class Selection {
  static final String NARROWING = "smartid.test.databases";
  static final String REQUIRE_ALL = "SMARTID_REQUIRE_ALL_DATABASES";

  private final Map<Database, String> remedies = new EnumMap<>(Database.class);
  private final boolean allRequired;

  /** Takes a blank {@code narrowing} for all databases, and asks for Docker only if it must. */
  Selection(Map<String, String> environment, String narrowing, BooleanSupplier dockerExists) {
    allRequired = Boolean.parseBoolean(environment.get(REQUIRE_ALL));
    List<Database> wanted =
        narrowing.isBlank()
            ? List.of(Database.values())
            : Arrays.stream(narrowing.split(",")).map(Selection::named).toList();
    for (Database database : Database.values()) {
      if (!wanted.contains(database)) {
        remedies.put(database, "run without -D" + NARROWING);
      } else if (database != Database.H2
          && environment.getOrDefault(database.urlVariable(), "").isBlank()
          && !dockerExists.getAsBoolean()) {
        remedies.put(
            database,
            "start Docker, or set "
                + database.urlVariable()
                + " to 'jdbc:"
                + lowerCase(database)
                + "://HOST/test?user=USER&password=PASSWORD'");
      }
    }
  }

  List<Database> included() {
    if (allRequired && !remedies.isEmpty()) {
      throw new IllegalStateException(REQUIRE_ALL + " is true.\n" + leftOut());
    }
    return Arrays.stream(Database.values()).filter(d -> !remedies.containsKey(d)).toList();
  }

  /** Returns a line for each database that is left out. */
  String leftOut() {
    return remedies.entrySet().stream()
        .map(e -> e.getKey() + " was NOT tested. To include it, " + e.getValue() + ".\n")
        .collect(joining());
  }

  private static Database named(String name) {
    return Arrays.stream(Database.values())
        .filter(database -> database.name().equalsIgnoreCase(name.strip()))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    NARROWING
                        + " names '"
                        + name
                        + "'. It takes h2, postgresql, mariadb and mysql."));
  }

  private static String lowerCase(Database database) {
    return database.name().toLowerCase(Locale.ROOT);
  }
}
