package dev.smartid.hibernate.internal.retention;

import static java.util.stream.Collectors.joining;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SessionFactoryImplementor;

/** The entities that references are looked for to. */
final class ReferenceTargets {
  private static final Pattern UUID_KEY =
      Pattern.compile(
          "(?<=[@.])([0-9a-f]{8})([0-9a-f]{4})([0-9a-f]{4})([0-9a-f]{4})([0-9a-f]{12})(?![0-9a-f])");

  private final BiFunction<SmartId, SessionFactoryImplementor, List<RowRef>> rowsOf;
  private final Set<RowRef> rows;
  private final Map<SmartType, List<Object>> keys;
  private final Map<SessionFactoryImplementor, Map<String, List<RowRef>>> spelled = new HashMap<>();

  /** Takes what tells the rows that an id means to a unit. */
  ReferenceTargets(
      BiFunction<SmartId, SessionFactoryImplementor, List<RowRef>> rowsOf, Set<RowRef> rows) {
    this.rowsOf = rowsOf;
    this.rows = rows;
    this.keys = RowRef.keysByType(rows);
  }

  Set<RowRef> rows() {
    return rows;
  }

  Set<SmartType> types() {
    return keys.keySet();
  }

  List<Object> keysOf(SmartType type) {
    return keys.getOrDefault(type, List.of());
  }

  /** Those that an id means to a unit. */
  List<RowRef> namedBy(SmartId id, SessionFactoryImplementor reader) {
    return rowsOf.apply(id, reader).stream().filter(rows::contains).toList();
  }

  /** The texts by which a unit's id columns can name them. */
  Map<String, List<RowRef>> spelledIn(SessionFactoryImplementor reader) {
    return spelled.computeIfAbsent(
        reader,
        absent -> {
          Map<String, List<RowRef>> named = new TreeMap<>();
          for (RowRef row : rows) {
            spellingsOf(row.id()).forEach(id -> named.put(id.toString(), namedBy(id, reader)));
          }
          named.values().removeIf(List::isEmpty);
          return named;
        });
  }

  /** An entity with a UUID key is also found by the dashed and upper-case spellings. */
  private static Stream<SmartId> spellingsOf(SmartId id) {
    Matcher uuid = UUID_KEY.matcher(id.toString());
    String dashed = uuid.replaceAll("$1-$2-$3-$4-$5");
    if (dashed.equals(id.toString()) || dashed.length() > SmartId.MAX_LENGTH) {
      return Stream.of(id);
    }
    return Stream.of(
            id.toString(),
            dashed,
            uuid.replaceAll(key -> key.group().toUpperCase(Locale.ROOT)),
            uuid.replaceAll(
                key ->
                    IntStream.rangeClosed(1, 5)
                        .mapToObj(key::group)
                        .collect(joining("-"))
                        .toUpperCase(Locale.ROOT)))
        .map(SmartId::parse);
  }
}
