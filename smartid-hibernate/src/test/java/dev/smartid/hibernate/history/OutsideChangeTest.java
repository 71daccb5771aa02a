package dev.smartid.hibernate.history;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Change;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OverwritesNewerRows;
import jakarta.persistence.CollectionTable;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.IdClass;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import java.io.Serializable;
import java.sql.Connection;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.annotations.DynamicUpdate;
import org.hibernate.resource.jdbc.spi.StatementInspector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What SQL changes gets a version of its own, so that nobody is blamed for it. */
class OutsideChangeTest extends DatabaseTest {
  private static final SmartId ID = SmartId.of("contact", 0);

  @SmartEntity
  @Entity(name = "Contact")
  static class Contact {
    @Id Long id;
    String phone = "1";
    String city = "Oslo";
  }

  @SmartEntity
  @DynamicUpdate
  @Entity(name = "Firm")
  @Inheritance(strategy = InheritanceType.JOINED)
  static class Firm {
    @Id Long id = 0L;
    String phone = "1";
    String city = "Oslo";

    @ElementCollection
    @CollectionTable(name = "firm_label")
    @Column(name = "label")
    Set<String> labels = new HashSet<>();
  }

  @DynamicUpdate
  @Entity(name = "Bank")
  static class Bank extends Firm {
    String code = "A";
  }

  @SmartEntity
  @Entity(name = "Seat")
  @IdClass(Seat.Key.class)
  static class Seat {
    @Id String hall;
    @Id Integer place;
    String state = "free";

    record Key(String hall, Integer place) implements Serializable {}
  }

  @SmartEntity
  @Entity(name = "Ticket")
  @IdClass(Ticket.Key.class)
  static class Ticket {
    @Id String code;
    @Id UUID batch = UUID.randomUUID();
    @Id Instant sold = Instant.parse("2026-07-01T10:00:00.123456Z");
    @Id LocalDate valid = LocalDate.of(2026, 7, 2);
    @Id DayOfWeek weekday = DayOfWeek.FRIDAY;
    String state = "new";

    Ticket() {}

    Ticket(int number) {
      code = "'); -- \\? é " + number;
    }

    record Key(String code, UUID batch, Instant sold, LocalDate valid, DayOfWeek weekday)
        implements Serializable {}
  }

  /** The ways to change a contact, and what each changes. */
  enum Write {
    EDIT("city", em -> contacts(em).forEach(contact -> contact.city = "Rome")),
    MERGE(
        "city",
        em -> {
          List<Contact> detached = contacts(em);
          em.clear();
          detached.forEach(contact -> contact.city = "Rome");
          detached.forEach(em::merge);
        }),
    BULK_UPDATE("city", em -> em.createQuery("update Contact set city = 'Rome'").executeUpdate()),
    REMOVE(null, em -> contacts(em).forEach(em::remove)),
    BULK_DELETE(null, em -> em.createQuery("delete from Contact").executeUpdate());

    final String field;

    @SuppressWarnings("ImmutableEnumChecker") // no lambda here has state
    final Consumer<EntityManager> work;

    Write(String field, Consumer<EntityManager> work) {
      this.field = field;
      this.work = work;
    }
  }

  @ParameterizedTest
  @EnumSource
  void eachWriteRecordsTheOutsideChangeFirst(Write write) {
    for (int rows : List.of(1, 20)) {
      unit.wipe(database);
      insert(rows);
      unit.sql("update Contact set phone = '2' where id = 0");
      as("carol", write.work);

      assertThat(story(ID))
          .containsExactly(
              "CREATED by null: [city, phone]",
              "BASELINE by null: [phone]",
              "CHANGED by carol: [%s]".formatted(write.field == null ? "" : write.field));
      assertThat(unit.count("smartid_history")).isEqualTo(2L * rows + 1);
    }
  }

  @Test
  void aStatelessSessionDoesSoToo() {
    insert(2);
    unit.sql("update Contact set phone = '2'");
    unit.factory()
        .unwrap(SessionFactory.class)
        .inStatelessTransaction(
            session -> {
              Contact contact = session.get(Contact.class, 0L);
              contact.city = "Rome";
              session.update(contact);
              session.delete(session.get(Contact.class, 1L));
            });
    assertThat(story(ID)).endsWith("BASELINE by null: [phone]", "CHANGED by null: [city]");
    assertThat(story(SmartId.of("contact", 1)))
        .endsWith("BASELINE by null: [phone]", "CHANGED by null: []");
  }

  @Test
  void soDoRestoreReplaceAndRevert() {
    insert(1);
    remove(ID);
    unit.sql("update Contact set phone = '2'");
    as("carol", em -> smart(em).trash().restore(ID));
    assertThat(story(ID)).endsWith("BASELINE by null: [phone]", "CHANGED by carol: []");

    unit.sql("update Contact set city = 'Rome'");
    as("dan", em -> smart(em).history().revert(Contact.class, ID, 4));
    assertThat(story(ID)).endsWith("BASELINE by null: [city]", "CHANGED by dan: [city]");

    remove(ID);
    unit.sql("update Contact set city = 'Bern'");
    as("eve", em -> smart(em).trash().replace(contact(0)));
    assertThat(story(ID)).endsWith("BASELINE by null: [city]", "CHANGED by eve: [city, phone]");
  }

  @Test
  @OverwritesNewerRows
  void aValueThatTheEditOverwritesIsKept() {
    insert(1);
    as(
        "carol",
        em -> {
          em.find(Contact.class, 0L).city = "Rome";
          unit.sql("update Contact set phone = '2'");
        });
    assertThat(story(ID)).endsWith("BASELINE by null: [phone]", "CHANGED by carol: [city, phone]");
    assertThat(versions(ID).get(1).json()).isEqualTo("{\"city\":\"Oslo\",\"phone\":\"2\"}");
  }

  @Test
  @OverwritesNewerRows
  void aChangeAfterTheLoadIsFoundInEveryTable() {
    SmartId id = save(new Bank());
    as(
        "carol",
        em -> {
          em.find(Bank.class, 0L).labels.add("hers");
          unit.sql("update Firm set phone = '2'");
          unit.sql("update Bank set code = 'B'");
        });
    assertThat(story(id)).endsWith("BASELINE by null: [code, phone]", "CHANGED by carol: [labels]");
  }

  @Test
  void anOutsideChangeToACollectionIsNotTheEditors() {
    SmartId id = save(new Bank());
    unit.sql("insert into firm_label (Firm_id, label) values (0, 'theirs')");
    as("carol", em -> em.find(Bank.class, 0L).code = "B");
    assertThat(story(id)).endsWith("BASELINE by null: [labels]", "CHANGED by carol: [code]");
  }

  @Test
  void aRowThatSqlHasRestoredIsRecordedAsLiveFirst() {
    insert(1);
    remove(ID);
    unit.sql("update Contact set smartid_trashed = 0");
    as("carol", Write.EDIT.work);
    assertThat(story(ID)).endsWith("BASELINE by null: []", "CHANGED by carol: [city]");
    assertThat(statuses(ID).get(2)).isEqualTo(EntityVersion.Status.LIVE);
  }

  @Test
  void aRollbackLeavesNoBaseline() {
    insert(1);
    unit.sql("update Contact set phone = '2'");
    failure(
        IllegalStateException.class,
        em -> {
          Write.EDIT.work.accept(em);
          em.flush();
          throw new IllegalStateException();
        });
    assertThat(versions(ID)).hasSize(1);
    assertThat(SmartMaintenance.of(unit.factory()).baseline().recorded()).isEqualTo(1);
  }

  /** On MariaDB the transaction's snapshot lacks these versions, and shows the row as unchanged. */
  @ParameterizedTest
  @ValueSource(ints = {1, 20})
  @OverwritesNewerRows
  void changesThatOthersHaveMadeAndTakenBackAreNoBaseline(int rows) {
    insert(rows);
    as(
        "carol",
        em -> {
          List<Contact> loaded = contacts(em);
          for (int i = 0; i < 20; i++) {
            String phone = i % 2 == 0 ? "2" : "1";
            as("dan", other -> other.find(Contact.class, 0L).phone = phone);
          }
          loaded.forEach(contact -> contact.city = "Rome");
        });
    assertThat(story(ID))
        .hasSize(22)
        .endsWith("CHANGED by dan: [phone]", "CHANGED by carol: [city]");
    assertThat(unit.count("smartid_history")).isEqualTo(2L * rows + 20);
  }

  @Test
  void manyNewerVersionsOfACollectionAreNoBaseline() {
    SmartId id = save(new Bank());
    as(
        "carol",
        em -> {
          Bank loaded = em.find(Bank.class, 0L);
          for (int i = 0; i < 20; i++) {
            String label = "label " + i;
            as("dan", other -> other.find(Bank.class, 0L).labels.add(label));
          }
          loaded.city = "Rome";
        });
    assertThat(story(id))
        .hasSize(22)
        .endsWith("CHANGED by dan: [labels]", "CHANGED by carol: [city]");
  }

  /** The larger update runs without a list of keys, and has to be taken back and run with one. */
  @ParameterizedTest
  @ValueSource(ints = {3, 5_050})
  void aBulkUpdateLeavesAloneARowThatBeginsToMatchDuringIt(int rows) {
    unit.sql(
        IntStream.range(0, rows)
            .mapToObj(i -> "('it''s', " + i + ", 'free')")
            .collect(joining(",", "insert into Seat (hall, place, state) values ", "")));
    boolean[] inserted = {false};
    StatementInspector racing =
        sql -> {
          if (sql.startsWith("update Seat") && !inserted[0]) {
            inserted[0] = true;
            unit.sql("insert into Seat (hall, place, state) values ('late', 0, 'free')");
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
      if (database.isInnoDb()) { // whose default isolation would make the insert wait
        session.doWork(
            connection ->
                connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED));
      }
      assertThat(
              session
                  .createMutationQuery("update Seat set state = 'sold' where state = 'free'")
                  .executeUpdate())
          .isEqualTo(rows);
      session.getTransaction().commit();
    }
    assertThat(unit.sql("select hall from Seat where state = 'free'")).containsExactly("late");
    assertThat(unit.count("smartid_history")).isEqualTo(2L * rows);
    unit.wipe(database); // the closing check takes long for so many rows
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 600})
  void aBulkUpdateFindsItsRowsUnderEveryKindOfKey(int rows) {
    tx(em -> IntStream.range(0, rows).forEach(i -> em.persist(new Ticket(i))));
    tx(
        em ->
            assertThat(em.createQuery("update Ticket set state = 'used'").executeUpdate())
                .isEqualTo(rows));
    assertThat(unit.count("smartid_history")).isEqualTo(2L * rows);
    unit.wipe(database);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void eachVersionOfARandomMixHoldsOnlyItsAuthorsChange(long seed) {
    Random random = new Random(seed);
    SmartId id = save(new Bank());
    List<String> expected = new ArrayList<>(story(id));
    Set<String> outside = new TreeSet<>();
    for (int step = 0; step < 30; step++) {
      String value = "v" + step;
      String field = List.of("phone", "city", "code", "labels").get(random.nextInt(4));
      if (step < 29 && random.nextBoolean()) {
        unit.sql(
            switch (field) {
              case "labels" ->
                  "insert into firm_label (Firm_id, label) values (0, '" + value + "')";
              case "code" -> "update Bank set code = '" + value + "'";
              default -> "update Firm set " + field + " = '" + value + "'";
            });
        outside.add(field);
        continue;
      }
      boolean inBulk = random.nextBoolean() && !field.equals("labels");
      as(
          value,
          em -> {
            if (inBulk) {
              em.createQuery("update Bank set " + field + " = :value")
                  .setParameter("value", value)
                  .executeUpdate();
              return;
            }
            Bank bank = em.find(Bank.class, 0L);
            switch (field) {
              case "phone" -> bank.phone = value;
              case "city" -> bank.city = value;
              case "code" -> bank.code = value;
              default -> bank.labels.add(value);
            }
          });
      if (!outside.isEmpty()) {
        expected.add("BASELINE by null: " + outside);
        outside.clear();
      }
      expected.add("CHANGED by " + value + ": [" + field + "]");
    }
    assertThat(story(id)).isEqualTo(expected);
  }

  /** Each version's kind and actor, and the fields in which it differs from the one before. */
  private List<String> story(SmartId id) {
    return get(
        em -> {
          History history = smart(em).history();
          return history.versions(id).stream()
              .map(
                  version ->
                      "%s by %s: %s"
                          .formatted(
                              version.kind(),
                              version.actor(),
                              history.diff(id, version.number() - 1, version.number()).stream()
                                  .map(Change::path)
                                  .sorted()
                                  .toList()))
              .toList();
        });
  }

  private void as(String actor, Consumer<EntityManager> work) {
    tx(
        em -> {
          smart(em).actor(actor);
          work.accept(em);
        });
  }

  private void insert(int rows) {
    tx(em -> IntStream.range(0, rows).forEach(i -> em.persist(contact(i))));
  }

  private static Contact contact(long id) {
    Contact contact = new Contact();
    contact.id = id;
    return contact;
  }

  private static List<Contact> contacts(EntityManager em) {
    return em.createQuery("from Contact", Contact.class).getResultList();
  }
}
