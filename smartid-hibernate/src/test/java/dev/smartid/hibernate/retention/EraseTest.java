package dev.smartid.hibernate.retention;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.UnknownIdException;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.RenamedFrom;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.ActorSource;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.EraseReport;
import dev.smartid.hibernate.Erasure;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Hold;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.Progress;
import dev.smartid.hibernate.RedactReport;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.SmartListener;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.testing.Unit;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OptimisticLockException;
import jakarta.persistence.Version;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.Session;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheConcurrencyStrategy;
import org.hibernate.annotations.NaturalId;
import org.hibernate.annotations.NaturalIdCache;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Erase and redact leave no trace of the data, and a record of who did it. */
class EraseTest extends RetentionTest {
  private static final String SECRET = "zoe";

  @Embeddable
  record Address(String street, String city) {}

  @Entity(name = "Person")
  @SmartEntity
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  @NaturalIdCache
  static class Person {
    @Id @GeneratedSmartId SmartId id;
    @Version int lockNumber;

    @NaturalId(mutable = true)
    @Column(nullable = false)
    String login;

    @RenamedFrom("nick")
    String name;

    int age = 44;
    String plan = "free";
    @NotVersioned String passwordHash;

    /** It reuses a name that the versions have for another field. */
    @NotVersioned String nick = "new";

    @Embedded Address address;

    @Column(nullable = false)
    LocalDate joined = LocalDate.of(2020, 1, 1);

    @ElementCollection
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    Set<String> phones = new HashSet<>();

    @ManyToOne
    @JoinColumn(name = "team_id")
    Team team;

    @Column(name = "team_id", insertable = false, updatable = false)
    Long teamId;
  }

  @Entity(name = "Team")
  @SmartEntity
  @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
  static class Team {
    @Id Long id = 4711L;

    @OneToMany(mappedBy = "team")
    @Cache(usage = CacheConcurrencyStrategy.READ_WRITE)
    List<Person> members = new ArrayList<>();
  }

  @Entity(name = "Dossier")
  @SmartEntity
  static class Dossier {
    @Id
    @ComposedId(parent = {"person", "dossier"})
    SmartId id;

    String text = SECRET;
  }

  @Entity(name = "Letter")
  @SmartEntity
  static class Letter {
    @Id @GeneratedSmartId SmartId id;
    @ManyToOne Person author;
    SmartId about;
  }

  private Person person;
  private SmartId id;

  @Override
  protected Map<String, Object> settings() {
    Map<String, Object> settings = new HashMap<>(super.settings());
    settings.put("smartid.actor", (ActorSource) () -> "signed-in");
    settings.put("hibernate.cache.use_second_level_cache", "true");
    settings.put("hibernate.cache.use_query_cache", "true");
    settings.put("hibernate.cache.region.factory_class", "jcache");
    settings.put("hibernate.javax.cache.missing_cache_strategy", "create");
    return settings;
  }

  private static Person person(String name) {
    Person person = new Person();
    person.login = name;
    person.name = name;
    person.passwordHash = name;
    person.address = new Address(name + " street", "Cork");
    person.phones.add(name + " phone");
    return person;
  }

  @BeforeEach
  void savePerson() {
    person = person(SECRET);
    person.team = new Team();
    save(person.team, person);
    id = person.id;
    edit(Person.class, id, own -> own.name = SECRET + " too");
  }

  /** What each cache shows of the person. */
  private String cached() {
    return get(
        em -> {
          Person found = em.find(Person.class, id);
          return Arrays.asList(
                  found == null ? null : found.name + found.phones,
                  em.find(Team.class, 4711L).members.stream().map(member -> "member").toList(),
                  em.unwrap(Session.class)
                      .bySimpleNaturalId(Person.class)
                      .loadOptional(SECRET)
                      .map(own -> "by login"),
                  em.createQuery("select name from Person", String.class)
                      .setHint("org.hibernate.cacheable", true)
                      .getResultList())
              .toString();
        });
  }

  private void warmTheCaches() {
    assertThat(cached()).contains(SECRET + " too", SECRET + " phone", "member", "by login");
  }

  @Test
  void anErasedPersonLeavesNoTraceButTheRecord() {
    SmartId dossier = id.child("dossier");
    tx(em -> smart(em).attach(smart(em).attach(id, new Dossier()), new Dossier()));
    remove(dossier.child("dossier"));
    SmartId other = save(person("ann"));
    warmTheCaches();
    events.clear();

    Instant before = clock.instant();
    EraseReport report =
        rehearsed(maintenance -> maintenance.withActor("dpo").withReason("Request 12").erase(id));
    assertThat(report)
        .isEqualTo(new EraseReport(List.of(dossier.child("dossier"), dossier, id), 5, List.of()));
    assertThat(dump())
        .noneMatch(line -> line.contains(SECRET))
        .filteredOn(line -> line.contains(id.toString()))
        .singleElement()
        .asString()
        .startsWith("smartid_erasures");
    assertThat(unit.factory().getCache().contains(Team.class, 4711L)).isTrue();
    assertThat(cached()).isEqualTo("[null, [], Optional.empty, [ann]]");
    assertThat(events).extracting(SmartEvent::id).containsExactlyElementsOf(report.erased());
    assertThat(events)
        .extracting(SmartEvent::kind, SmartEvent::actor)
        .containsOnly(tuple(SmartEvent.Kind.ERASED, "dpo"));
    Erasure record = maintenance().erasures(id).get(0);
    assertThat(record)
        .isEqualTo(
            new Erasure(
                Erasure.Kind.ERASED, "person", id, List.of(), record.at(), "dpo", "Request 12"));
    assertThat(record.at()).isBetween(before, clock.instant());
    assertThat(numbers(other)).containsExactly(1L);

    assertThat(maintenance().erase(id)).isEqualTo(new EraseReport(List.of(), 0, List.of()));
    assertThat(maintenance().erasures(Paging.newest(10))).containsExactly(record);
    Person again = person("new");
    again.id = id;
    assertThat(versions(save(again)))
        .extracting(EntityVersion::number, EntityVersion::kind)
        .containsExactly(tuple(1L, EntityVersion.Kind.CREATED));
  }

  @Test
  void listenersHearOfAnEraseAfterItsCommit() {
    List<Long> rowsSeen = new ArrayList<>();
    SmartListener listener = event -> rowsSeen.add(unit.count("Person"));
    try (Unit node =
        new Unit(
            scratch,
            entities(),
            Map.of("hibernate.hbm2ddl.auto", "none", "smartid.listeners", listener))) {
      SmartMaintenance.of(node.factory()).erase(id);
    }
    assertThat(rowsSeen).containsExactly(0L);
  }

  @Test
  void rowsThatReferToItAreNamedAndOldVersionsNeverHold() {
    tx(em -> smart(em).attach(id, new Dossier()));
    Letter byKey = new Letter();
    byKey.author = person;
    Letter toChild = new Letter();
    toChild.about = id.child("dossier");
    save(byKey, toChild);
    remove(toChild.id);

    List<String> before = dump();
    assertThat(refusedErase(maintenance(), id))
        .extracting(Hold::id, Hold::holder)
        .containsExactlyInAnyOrder(tuple(id, byKey.id), tuple(id.child("dossier"), toChild.id));
    assertThat(dump()).isEqualTo(before);

    edit(Letter.class, byKey.id, letter -> letter.author = null);
    restore(toChild.id);
    edit(Letter.class, toChild.id, letter -> letter.about = null);
    remove(id);
    assertThat(maintenance().erase(id).erased()).hasSize(2);
    assertThat(maintenance().erasures(id)).extracting(Erasure::actor).containsExactly("signed-in");
    tx(
        em -> {
          History history = smart(em).history();
          assertThat(history.at(Letter.class, byKey.id, 1).orElseThrow().author).isNull();
          assertThatThrownBy(() -> history.revert(Letter.class, byKey.id, 1))
              .hasMessageContaining("'author'");
          assertThatThrownBy(() -> history.revert(Letter.class, toChild.id, 1))
              .hasMessageContainingAll("'about'", "erased");
        });
  }

  @Test
  void versionsWithoutARowOrAClassAreErasedToo() {
    tx(em -> smart(em).attach(id, new Dossier()));
    Stream.of("Dossier", "Person_phones", "Person")
        .forEach(table -> unit.sql("delete from " + table));
    unit.sql(
        "update smartid_history set entity_id = 'dropped@1', entity_type = 'dropped' where entity_type = 'person' and version_number = 1");
    assertThat(maintenance().erase(id).erased()).containsExactly(id.child("dossier"), id);
    assertThat(maintenance().erase(SmartId.parse("dropped@1")).versions()).isEqualTo(1);
    assertThat(maintenance().erase(SmartId.parse("dropped@1")).versions()).isZero();
    assertThat(dump()).noneMatch(line -> line.contains(SECRET));
  }

  @Test
  void aWriterThatRacesWithAnEraseLeavesNothingBehind() {
    List<Consumer<EntityManager>> writers =
        List.of(
            em -> em.find(Person.class, id).name = SECRET + " again",
            em -> smart(em).attach(id, new Dossier()));
    for (Consumer<EntityManager> writer : writers) {
      assertThat(
              race(
                  3,
                  (race, thread) -> {
                    if (thread == 0) {
                      tx(
                          writer.andThen(
                              em -> {
                                em.flush();
                                race.meet();
                              }));
                    } else {
                      race.meet();
                      maintenance().erase(id);
                    }
                  }))
          .isEmpty();
      assertThat(dump()).noneMatch(line -> line.contains(SECRET));
      assertThat(maintenance().erasures(id)).hasSize(1);
      id = save(person(SECRET));
    }
  }

  @Test
  void aTransactionThatLoadedItBeforeFails() {
    failure(
        OptimisticLockException.class,
        em -> {
          em.find(Person.class, id).plan = "late";
          maintenance().erase(id);
        });
    assertThat(versions(id)).isEmpty();
  }

  @Test
  void redactClearsTheRowAndEveryVersionAndKeepsTheRest() {
    unit.sql(
        "update smartid_history set state = replace(state, '\"name\"', '\"nick\"') where version_number = 1");
    SmartId other = save(person("ann"));
    Person stale = get(em -> em.find(Person.class, id));
    warmTheCaches();
    String[] fields = {
      "login", " Name ", "age", "passwordHash", "address.street", "phones", "team"
    };

    RedactReport report = rehearsed(maintenance -> maintenance.withActor("dpo").redact(id, fields));
    assertThat(report).isEqualTo(new RedactReport(2, 0));
    assertThat(dump()).noneMatch(line -> line.contains(SECRET));
    assertThat(cached()).doesNotContain(SECRET, "member", "by login");
    for (long number : List.of(1L, 2L)) {
      Person old = get(em -> smart(em).history().at(Person.class, id, number).orElseThrow());
      assertThat(
              tuple(
                  old.name,
                  old.age,
                  old.address,
                  Set.copyOf(old.phones),
                  old.team,
                  old.teamId,
                  old.plan))
          .isEqualTo(tuple(null, 0, new Address(null, "Cork"), Set.of(), null, null, "free"));
      assertThat(old.login).startsWith("redacted-");
    }
    assertThat(maintenance().erasures(id))
        .extracting(Erasure::kind, Erasure::actor, Erasure::fields)
        .containsExactly(
            tuple(
                Erasure.Kind.REDACTED,
                "dpo",
                List.of(
                    "login", "name", "age", "passwordHash", "address.street", "phones", "team")));
    assertThat(events)
        .extracting(SmartEvent::kind, SmartEvent::id)
        .containsExactly(tuple(SmartEvent.Kind.REDACTED, id));
    failure(OptimisticLockException.class, em -> em.merge(stale));
    assertThat(versions(other).get(0).json()).contains("ann street");

    maintenance().redact(other, fields);
    edit(Person.class, id, own -> own.plan = "gold");
    assertThat(versions(id))
        .extracting(EntityVersion::actor)
        .containsExactly("signed-in", "signed-in", "dpo", "signed-in");
  }

  @Test
  void aTrashedEntityIsRedactedInTheTrashAndReturnsSo() {
    remove(id);
    Instant trashed = versions(id).get(2).at();
    maintenance().withActor("dpo").redact(id, "name", "address");
    tx(
        em ->
            assertThat(smart(em).trash().list(Person.class))
                .extracting(TrashEntry::at, TrashEntry::actor)
                .containsExactly(tuple(trashed, "signed-in")));
    restore(id);
    assertThat(versions(id))
        .hasSize(5)
        .allMatch(
            version ->
                version.json().contains("\"address\":null")
                    && version.json().contains("\"name\":null"));
  }

  @Test
  void aReusedNameClearsOnlyTheFieldThatHasItNow() {
    unit.sql(
        "update smartid_history set state = replace(state, '\"name\"', '\"nick\"') where version_number = 1");
    assertThat(maintenance().redact(id, "nick").versions()).isZero();
    assertThat(unit.count("Person where nick is null")).isEqualTo(1);
    tx(
        em ->
            assertThat(smart(em).history().at(Person.class, id, 1).orElseThrow().name)
                .isEqualTo(SECRET));
  }

  @Test
  void whatCannotBeRedactedIsRefusedWhole() {
    List<String> before = dump();
    Map.of(
            "nmae",
            "name, nick, passwordHash",
            "id",
            "no field",
            "lockNumber",
            "@Version value",
            "joined",
            "cannot be null",
            "team.id",
            "all of 'team'")
        .forEach(
            (field, cause) ->
                assertThatThrownBy(() -> maintenance().redact(id, "name", field))
                    .isInstanceOf(SmartIdException.class)
                    .hasMessageContainingAll("'" + field + "'", cause));
    assertThatThrownBy(() -> maintenance().redact(SmartId.of("team", 4711), "members"))
        .hasMessageContaining("'members'");
    assertThatThrownBy(() -> maintenance().redact(SmartId.of("person", "nobody"), "name"))
        .isInstanceOf(UnknownIdException.class);
    assertThatThrownBy(() -> maintenance().redact(id)).isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> maintenance().redact(id, "name, age"))
        .isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> maintenance().redactHistory("persn", "name"))
        .hasMessageContaining("Known types: dossier");
    assertThatThrownBy(() -> maintenance().withActor("x".repeat(256)).erase(id))
        .hasMessageContaining("255");
    assertThat(dump()).isEqualTo(before);
  }

  @Test
  void aFieldThatIsNoLongerVersionedLeavesTheWholeHistory() {
    save(IntStream.range(0, 600).mapToObj(i -> person("p" + i)).toArray());
    unit.sql(
        "update smartid_history set state = concat('{\"passwordHash\":\"leaked\",\"ssn\":\"dropped\",', substring(state, 2)) where entity_type = 'person'");
    assertThat(maintenance().redact(id, "ssn").versions()).isEqualTo(2);
    assertThat(unit.count("smartid_history where state like '%dropped%'")).isEqualTo(600);

    assertThatThrownBy(
            () -> at(Progress.Step.VERSIONS_REDACTED, KILL).redactHistory("person", "passwordHash"))
        .hasMessage("killed");
    long left = unit.count("smartid_history where state like '%leaked%'");
    assertThat(left).isBetween(1L, 600L);
    RedactReport report =
        rehearsed(maintenance -> maintenance.redactHistory("person", "passwordHash"));
    assertThat(report).isEqualTo(new RedactReport(left, 0));
    assertThat(unit.count("smartid_history where state like '%passwordHash%'")).isZero();
    assertThat(unit.count("Person where passwordHash is not null")).isEqualTo(601);
    assertThat(maintenance().erasures(Paging.newest(2)))
        .extracting(Erasure::type, Erasure::id, Erasure::fields)
        .containsOnly(tuple("person", null, List.of("passwordHash")));
    assertThat(maintenance().erasures(Paging.newest(2).next()))
        .extracting(Erasure::id)
        .containsExactly(id);
  }

  @Test
  void aFieldThatIsStillVersionedStaysOnlyInTheLastVersion() {
    unit.sql(
        "update smartid_history set state = replace(state, '\"name\"', '\"nick\"') where version_number = 1");
    assertThat(maintenance().redactHistory("person", "name")).isEqualTo(new RedactReport(1, 1));
    assertThat(maintenance().redactHistory("person", "address.street"))
        .isEqualTo(new RedactReport(1, 1));
    assertThat(versions(id).get(0).json()).doesNotContain("nick", "street").contains("Cork");
    tx(
        em ->
            assertThat(smart(em).history().revert(Person.class, id, 1).name)
                .isEqualTo(SECRET + " too"));
  }

  @Test
  void anIdThatNoEntityCanHaveIsNotTakenForErased() {
    for (String typed : List.of("persn@" + id.key(), "Person@" + id.key(), "team@first")) {
      assertThatThrownBy(() -> maintenance().erase(SmartId.parse(typed)))
          .isInstanceOf(UnknownIdException.class)
          .hasMessageContainingAll(typed, "Known types: dossier");
    }
  }

  @Test
  void anOldCopyDoesNotLeadToWhoeverTookTheErasedId() {
    Letter letter = new Letter();
    letter.author = person;
    edit(Letter.class, save(letter), own -> own.author = null);
    maintenance().erase(id);
    Person other = person("another");
    other.id = id;
    save(other);
    tx(
        em ->
            assertThat(smart(em).history().at(Letter.class, letter.id, 1).orElseThrow().author)
                .isNull());
  }

  @Test
  void redactingATypeLeavesAloneTheFieldThatTookAFormerName() {
    unit.sql(
        "update smartid_history set state = concat('{\"nick\":\"other\",', substring(state, 2)) where entity_type = 'person' and version_number = 1");
    assertThat(maintenance().redactHistory("person", "name").versions()).isEqualTo(1);
    assertThat(maintenance().redactHistory("person", "name").versions()).isZero();
    assertThat(versions(id).get(0).json()).contains("\"nick\":\"other\"");
    tx(em -> assertThat(smart(em).history().at(Person.class, id, 1).orElseThrow().name).isNull());
  }

  @Test
  void redactingATypeDoesNotWaitForAWriter() {
    tx(
        em -> {
          em.find(Person.class, id).plan = "gold";
          assertThat(smart(em).history().versions(id)).hasSize(3);
          assertThat(maintenance().redactHistory("person", "name"))
              .isEqualTo(new RedactReport(1, 1));
        });
  }
}
