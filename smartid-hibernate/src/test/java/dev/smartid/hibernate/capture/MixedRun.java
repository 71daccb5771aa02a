package dev.smartid.hibernate.capture;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.capture.Shop.Firm;
import dev.smartid.hibernate.capture.Shop.Item;
import dev.smartid.testing.Unit;
import jakarta.persistence.EntityManager;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;

/**
 * Random transactions of the library, of native SQL inside it, and of outside SQL. After each,
 * plain selects note what the tables hold, and in the end the history must have just those states.
 */
final class MixedRun {
  private static final int STEPS = 50;
  private static final String GONE = "gone";

  private final Unit unit;
  private final int seed;
  private final Random random;
  private final Consumer<String[]> statements;
  private final Consumer<String[]> transaction;
  private final Map<SmartId, List<String>> held = new LinkedHashMap<>();
  private final List<String> log = new ArrayList<>();
  private final long first;

  /** Takes the ways to run outside SQL: statement by statement, and as one transaction. */
  MixedRun(Unit unit, int seed, Consumer<String[]> statements, Consumer<String[]> transaction) {
    this.unit = unit;
    this.seed = seed;
    this.random = new Random(seed);
    this.statements = statements;
    this.transaction = transaction;
    this.first = 10L * seed;
  }

  void check() {
    for (int step = 0; step < STEPS; step++) {
      String author =
          switch (random.nextInt(5)) {
            case 0 -> runOutside();
            case 1, 2 -> runScript();
            default -> runApplication();
          };
      noteTables(author);
      if (random.nextInt(12) == 0) {
        log.add("read");
        recorded(SmartId.parse("item@" + first));
      }
    }
    held.forEach(
        (id, states) ->
            assertThat(recorded(id))
                .as("%s with seed %d after %s", id, seed, log)
                .isEqualTo(states));
  }

  private String runOutside() {
    String sql = "update Item set price = price + 1 where id >= " + first;
    log.add("outside: " + sql);
    statements.accept(new String[] {sql});
    return "user";
  }

  private String runScript() {
    List<String> script = new ArrayList<>();
    for (int i = random.nextInt(3); i >= 0; i--) {
      script.addAll(randomSql());
    }
    log.add("script: " + script);
    transaction.accept(script.toArray(String[]::new));
    return "Zoë";
  }

  private String runApplication() {
    log.add("application:");
    unit.run(
        em -> {
          SmartSession.of(em).actor("ann");
          for (int i = random.nextInt(3); i >= 0; i--) {
            if (random.nextInt(3) == 0) {
              List<String> sql = randomSql();
              log.add("native " + sql);
              sql.forEach(each -> CaptureTest.sql(em, each));
            } else {
              changeEntity(em);
            }
            if (i > 0) {
              em.flush();
              em.clear();
              if (random.nextInt(4) == 0) {
                log.add("own read");
                SmartSession.of(em).history().versions(SmartId.parse("item@" + first));
              }
            }
          }
        });
    return "ann";
  }

  private void changeEntity(EntityManager em) {
    long id = first + random.nextInt(2);
    int value = random.nextInt(3);
    int kind = random.nextInt(5);
    log.add("entity %d, kind %d, value %d".formatted(id, kind, value));
    Item item = kind < 2 ? em.find(Item.class, id) : null;
    Firm firm = kind < 2 ? null : em.find(Firm.class, id);
    if (item != null) {
      item.price = value;
    } else if (firm == null) {
      em.persist(kind < 2 ? new Item(id, "new", value) : new Firm(id, "new", "l" + value));
    } else if (kind == 2) {
      firm.trade = "t" + value;
    } else if (kind == 4 && value == 0) {
      em.remove(firm);
    } else if (!firm.labels.remove("l" + value)) {
      firm.labels.add("l" + value);
    }
  }

  private List<String> randomSql() {
    long id = first + random.nextInt(2);
    int value = random.nextInt(3);
    List<String> sql =
        switch (random.nextInt(9)) {
          case 0 -> List.of("update Item set price = #v where id = #i");
          case 1 -> List.of("delete from Item where id = #i");
          case 2 ->
              List.of(
                  "delete from Item where id = #i",
                  "insert into Item (id, name, price) values (#i, 'sql', #v)");
          case 3 -> List.of("update Party set name = 'n#v' where id = #i");
          case 4 -> List.of("update Firm set trade = 't#v' where id = #i");
          case 5 -> List.of("delete from party_labels where party_id = #i and label <> 'l#v'");
          case 6 ->
              List.of(
                  "delete from party_labels where party_id = #i and label = 'l#v'",
                  "insert into party_labels (party_id, label) select id, 'l#v' from Party where id = #i");
          default -> {
            List<String> all =
                new ArrayList<>(
                    List.of(
                        "delete from party_labels where party_id = #i",
                        "delete from Firm where id = #i",
                        "delete from Party where id = #i"));
            if (value > 0) {
              all.addAll(
                  List.of(
                      "insert into Party (id, name) values (#i, 'sql')",
                      "insert into Firm (id, trade) values (#i, 't#v')"));
            }
            yield all;
          }
        };
    return sql.stream().map(each -> each.replace("#i", "" + id).replace("#v", "" + value)).toList();
  }

  private void noteTables(String author) {
    for (long id = first; id < first + 2; id++) {
      String labels =
          unit
              .sql("select label from party_labels where party_id = " + id + " order by label")
              .stream()
              .map(label -> "\"" + label + "\"")
              .collect(joining(","));
      note(
          "item@" + id,
          author,
          "select concat('{\"name\":\"', name, '\",\"price\":', price, '}') from Item where id = "
              + id);
      note(
          "party@" + id,
          author,
          "select concat('{\"@entity\":\"Firm\",\"labels\":[%s],\"name\":\"', name, '\",\"trade\":', case when trade is null then 'null' else concat('\"', trade, '\"') end, '}') from Party p join Firm f on f.id = p.id where p.id = %d"
              .formatted(labels, id));
    }
  }

  private void note(String id, String author, String select) {
    String state = unit.sql(select).stream().map(Object::toString).findAny().orElse(GONE);
    List<String> states = held.computeIfAbsent(SmartId.parse(id), absent -> new ArrayList<>());
    if (states.isEmpty() ? !state.equals(GONE) : !states.get(states.size() - 1).startsWith(state)) {
      states.add(state + " by " + author);
    }
  }

  /** An entity that the application deletes and creates again has a version, even as it was. */
  private List<String> recorded(SmartId id) {
    List<String> states = new ArrayList<>();
    for (EntityVersion version : unit.call(em -> SmartSession.of(em).history().versions(id))) {
      String state = version.status() == EntityVersion.Status.DELETED ? GONE : version.json();
      String actor = String.valueOf(version.actor());
      boolean again =
          version.action() == EntityVersion.Action.CREATED
              && actor.equals("ann")
              && !states.isEmpty()
              && states.get(states.size() - 1).startsWith(state);
      if (!again) {
        states.add(state + " by " + (actor.matches("ann|Zoë|null") ? actor : "user"));
      }
    }
    return states;
  }
}
