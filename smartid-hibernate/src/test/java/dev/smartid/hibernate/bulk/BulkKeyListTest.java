package dev.smartid.hibernate.bulk;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.ManyToOne;
import java.io.Serializable;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.resource.jdbc.spi.StatementInspector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A bulk update writes the rows that it has locked, and no others. */
class BulkKeyListTest extends DatabaseTest {
  @SmartEntity
  @Entity(name = "Memo")
  static class Memo {
    @Id @GeneratedSmartId SmartId id;
    String state = "new";
  }

  @SmartEntity
  @Entity(name = "Word")
  @Inheritance(strategy = InheritanceType.TABLE_PER_CLASS)
  static class Word {
    @Id String id;
    String state = "new";
  }

  @Entity(name = "Verb")
  static class Verb extends Word {}

  @SmartEntity
  @Entity(name = "Part")
  @Inheritance(strategy = InheritanceType.JOINED)
  static class Part {
    @Id UUID id = UUID.randomUUID();
    String state = "new";
  }

  @Entity(name = "Bolt")
  static class Bolt extends Part {
    int width;
  }

  @Entity(name = "Shelf")
  static class Shelf {
    @Id Long id;
    String state;
  }

  @SmartEntity
  @Entity(name = "Box")
  static class Box {
    @Id Long id;
    String state;
    @ManyToOne Shelf shelf;
  }

  @SmartEntity
  @Entity(name = "Bay")
  static class Bay {
    @EmbeddedId Key id;
    String state = "new";

    @Embeddable
    record Key(@ManyToOne Shelf shelf, int place) implements Serializable {}
  }

  @ParameterizedTest
  @ValueSource(strings = {"Memo", "Word", "Verb", "Part", "Bolt", "Bay"})
  void moreKeysThanParameters(String entity) {
    int rows = 510;
    tx(
        em -> {
          Shelf shelf = new Shelf();
          shelf.id = 1L;
          em.persist(shelf);
          IntStream.range(0, rows).forEach(i -> em.persist(create(entity, shelf, i)));
        });

    tx(
        em ->
            assertThat(
                    em.createQuery("update " + entity + " set state = :next where state in :now")
                        .setParameter("next", "used")
                        .setParameter("now", List.of("new", "other"))
                        .executeUpdate())
                .isEqualTo(rows));

    assertThat(unit.count("smartid_history")).isEqualTo(2L * rows);
    unit.wipe(database); // the closing check takes long for so many rows
  }

  /** The row count is the same, as one row stops matching while another begins to. */
  @Test
  void aLargeUpdateWithAnImplicitJoinLeavesAloneARowThatBeginsToMatch() {
    if (database.isInnoDb()) {
      return; // where the statement locks the rows that it joins
    }
    unit.sql("insert into Shelf (id, state) values (0, 'shut'), (1, 'open'), (2, 'open')");
    unit.sql(
        IntStream.range(0, 5_050)
            .mapToObj(i -> "(" + i + ", 'new', " + Math.min(i, 2) + ")")
            .collect(joining(",", "insert into Box (id, state, shelf_id) values ", "")));

    int count =
        interrupted(
            "update Box b set b.state = 'sold' where b.shelf.state = 'open'",
            "^(update|merge into) Box",
            "update Shelf set state = case id when 0 then 'open' else 'shut' end where id < 2");

    unit.wipe(database);
    assertThat(count).isEqualTo(5_048);
  }

  @Test
  void aLargeUpdateByAForeignKeyListsNoKeys() {
    unit.sql("insert into Shelf (id, state) values (0, 'open')");
    unit.sql(
        IntStream.range(0, 5_050)
            .mapToObj(i -> "(" + i + ", 'new', 0)")
            .collect(joining(",", "insert into Box (id, state, shelf_id) values ", "")));

    List<String> statements =
        unit.log()
            .during(
                () ->
                    tx(
                        em ->
                            em.createQuery("update Box b set b.state = 'sold' where b.shelf.id = 0")
                                .executeUpdate()));

    unit.wipe(database);
    assertThat(statements)
        .filteredOn(sql -> sql.startsWith("update box"))
        .singleElement()
        .asString()
        .hasSizeLessThan(500);
  }

  /** Hibernate cannot lock a hierarchy's rows as it selects them. */
  @Test
  void soDoesOneOnAHierarchy() {
    if (database != Database.POSTGRESQL) {
      return; // on MariaDB it can, and its statement takes H2 minutes
    }
    unit.sql(
        IntStream.range(0, 5_050)
            .mapToObj(i -> "('" + i + "', '" + (i == 0 ? "draft" : "new") + "')")
            .collect(joining(",", "insert into Word (id, state) values ", "")));

    int count =
        interrupted(
            "update Word set state = 'used' where state = 'new'",
            "for( no key)? update",
            "update Word set state = case id when '0' then 'new' else 'draft' end where id in ('0', '1')");

    unit.wipe(database);
    assertThat(count).isEqualTo(5_048);
  }

  @Test
  void aDeleteWithAJoinLeavesAloneARowThatStopsMatchingBeforeItIsLocked() {
    if (database.isInnoDb()) {
      return; // where the first select locks it
    }
    unit.sql("insert into Shelf (id, state) values (0, 'open')");
    unit.sql("insert into Box (id, state, shelf_id) values (0, 'new', 0), (1, 'new', 0)");

    int count =
        interrupted(
            "delete from Box b where b.shelf.state = 'open' and b.state = 'new'",
            "for( no key)? update",
            "update Box set state = 'sold' where id = 0");

    unit.wipe(database);
    assertThat(count).isEqualTo(1);
  }

  /**
   * Runs a bulk statement. Another transaction runs some SQL before the first that matches a
   * pattern.
   */
  private int interrupted(String hql, String pattern, String other) {
    boolean[] done = {false};
    StatementInspector racing =
        sql -> {
          if (!done[0] && Pattern.compile(pattern).matcher(sql).find()) {
            done[0] = true;
            unit.sql(other);
          }
          return sql;
        };
    try (Session session =
        unit.factory()
            .unwrap(SessionFactory.class)
            .withOptions()
            .statementInspector(racing)
            .openSession()) {
      session.beginTransaction();
      int count = session.createMutationQuery(hql).executeUpdate();
      session.getTransaction().commit();
      assertThat(done[0]).isTrue();
      return count;
    }
  }

  private static Object create(String entity, Shelf shelf, int number) {
    return switch (entity) {
      case "Memo" -> new Memo();
      case "Part", "Bolt" -> new Bolt();
      case "Bay" -> {
        Bay bay = new Bay();
        bay.id = new Bay.Key(shelf, number);
        yield bay;
      }
      default -> {
        Verb verb = new Verb();
        verb.id = "{?} '\\ $$ " + number;
        yield verb;
      }
    };
  }
}
