package dev.smartid.hibernate.history;

import static dev.smartid.hibernate.EntityVersion.Kind.BASELINE;
import static dev.smartid.hibernate.EntityVersion.Kind.CHANGED;
import static dev.smartid.hibernate.EntityVersion.Kind.CREATED;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.Retain;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OverwritesNewerRows;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.JoinTable;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OrderColumn;
import java.sql.Connection;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.hibernate.Session;
import org.hibernate.annotations.DynamicUpdate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A large collection is stored by its changes, and an edit beside it does not read it. */
class LargeCollectionTest extends DatabaseTest {
  private static final SmartId ID = SmartId.of("club", 1);
  private static final int MEMBERS = Integer.getInteger("smartid.test.members", 200);
  private static final long SPARE = MEMBERS + 1L;

  @SmartEntity
  @Entity(name = "Club")
  @DynamicUpdate
  @Retain(versions = 3)
  static class Club {
    @Id Long id = 1L;
    String name = "old";

    @ManyToMany
    @JoinTable(
        name = "Membership",
        joinColumns = @JoinColumn(name = "club"),
        inverseJoinColumns = @JoinColumn(name = "person"))
    Set<Person> members = new HashSet<>();

    @OneToMany
    @JoinColumn(name = "employer")
    Set<Person> staff = new HashSet<>();

    @ElementCollection @OrderColumn List<String> minutes = new ArrayList<>();
    @ElementCollection Map<Integer, String> lockers = new HashMap<>();
    @ElementCollection List<Visit> visits = new ArrayList<>();
  }

  @Embeddable
  record Visit(String guest, @Column(name = "visit_day") Integer day) {}

  @SmartEntity
  @Entity(name = "Person")
  @Retain(trashed = "P1D")
  static class Person {
    @Id Long id;

    @ManyToMany(mappedBy = "members")
    Set<Club> clubs = new HashSet<>();
  }

  @BeforeEach
  void foundClub() {
    tx(
        em -> {
          Club club = new Club();
          for (long id = 1; id < SPARE + 10; id++) {
            Person person = new Person();
            person.id = id;
            em.persist(person);
            if (id < SPARE) {
              club.members.add(person);
            }
          }
          em.persist(club);
        });
  }

  @Test
  void anEditBesideItNeitherReadsNorStoresIt() {
    Runnable work =
        () -> {
          edit(Club.class, ID, club -> club.name = "new");
          tx(em -> em.createQuery("update Club set name = 'newer'").executeUpdate());
        };

    assertThat(unit.log().trafficDuring(work).rows()).isLessThan(25);
    assertThat(unit.count("smartid_history_parts")).isEqualTo(MEMBERS);
    assertThat(versions(ID)).hasSize(3).allMatch(version -> version.json().contains(members()));
  }

  @Test
  void oneMemberMoreIsOneRowMoreAndOnlyHibernateReadsTheOthers() {
    Runnable add = () -> tx(em -> club(em).members.add(em.find(Person.class, SPARE)));
    Runnable swap =
        () ->
            tx(
                em -> {
                  club(em).members.remove(em.find(Person.class, SPARE));
                  em.flush();
                  club(em).members.add(em.getReference(Person.class, SPARE + 1));
                });

    assertThat(unit.log().trafficDuring(add).rows()).isLessThan(MEMBERS + 20);
    assertThat(unit.count("smartid_history_parts")).isEqualTo(MEMBERS + 1);
    assertThat(unit.log().trafficDuring(swap).rows()).isLessThan(MEMBERS + 20);
    assertThat(unit.count("smartid_history_parts")).isEqualTo(MEMBERS + 2);
    assertMembers(members(), members(SPARE), members(SPARE + 1));
  }

  @Test
  void aChangeFromOutsideIsNobodysUntilTheCollectionIsWritten() {
    unit.sql("insert into Membership (club, person) values (1, " + SPARE + ")");
    edit(Club.class, ID, club -> club.name = "new");
    assertThat(SmartMaintenance.of(unit.factory()).verify().differing()).containsExactly(ID);

    tx(
        em -> {
          club(em).name = "newer";
          smart(em).history().versions(ID);
          club(em).members.add(em.find(Person.class, SPARE + 1));
          afterSavepoint(em, unused -> smart(em).history().versions(ID));
        });

    assertThat(versions(ID))
        .extracting(EntityVersion::kind)
        .containsExactly(CREATED, CHANGED, BASELINE, CHANGED);
    assertMembers(members(), members(), members(SPARE), members(SPARE, SPARE + 1));
    assertThat(versions(ID).get(2).json()).contains("\"name\":\"new\"");
  }

  @Test
  void baselineRecordsAChangeFromOutside() {
    unit.sql("insert into Membership (club, person) values (1, " + SPARE + ")");

    SmartMaintenance.of(unit.factory()).baseline();

    assertMembers(members(), members(SPARE));
  }

  @Test
  void anEarlyVersionIsRewrittenWithTheCollectionAsItEnds() {
    tx(
        em -> {
          club(em).members.add(em.find(Person.class, SPARE));
          smart(em).history().versions(ID);
          club(em).name = "new";
          smart(em).history().versions(ID);
          afterSavepoint(
              em,
              club -> {
                club.members.clear();
                smart(em).history().versions(ID);
              });
          club(em).name = "newer";
        });

    assertMembers(members(), members(SPARE));
    assertThat(unit.count("smartid_history_parts")).isEqualTo(MEMBERS + 1);
  }

  @Test
  @OverwritesNewerRows
  void aWriterKeepsWhatAnotherHasCommittedSinceItsSnapshot() {
    tx(
        em -> {
          Club club = club(em);
          tx(other -> club(other).members.add(other.find(Person.class, SPARE)));
          club.name = "new";
        });
    tx(
        em -> {
          Club club = club(em);
          assertThat(club.members).isNotEmpty();
          tx(other -> club(other).members.remove(other.find(Person.class, SPARE)));
          club.members.add(em.find(Person.class, SPARE + 1));
        });
    tx(
        em -> {
          Club club = club(em);
          assertThat(club.members).isNotEmpty();
          tx(other -> club(other).members.add(other.find(Person.class, SPARE)));
          club.members.clear();
        });

    assertMembers(
        members(),
        members(SPARE),
        members(SPARE),
        members(),
        members(SPARE + 1),
        members(SPARE, SPARE + 1),
        "\"members\":[]");
  }

  @Test
  void aTrashedMemberStaysAndAReplacedCollectionIsReadWhole() {
    remove(SmartId.of("person", 1));
    tx(em -> club(em).members.add(em.find(Person.class, SPARE)));
    tx(em -> club(em).members = new HashSet<>(Set.of(em.find(Person.class, 2L))));

    assertMembers(members(), members(SPARE), "\"members\":[\"person@1\",\"person@2\"]");
  }

  @Test
  void aMemberThatAnotherOwnerTakesLeavesItsOldOne() {
    tx(em -> club(em).staff.addAll(club(em).members));
    tx(
        em -> {
          Club other = new Club();
          other.id = 2L;
          other.staff.add(em.find(Person.class, 1L));
          em.persist(other);
        });

    tx(
        em ->
            assertThat(smart(em).history().at(Club.class, ID, 3).orElseThrow().staff)
                .hasSize(MEMBERS - 1));
  }

  @Test
  void theInverseSideAndPurgeFindAMember() {
    SmartId member = SmartId.of("person", 7);
    tx(em -> club(em).members.remove(em.find(Person.class, 7L)));
    remove(member);
    clock.advance(Duration.ofDays(2));

    SmartMaintenance.of(unit.factory()).purge();

    assertThat(isTrashed(member)).isTrue();
    tx(
        em ->
            assertThat(smart(em).history().at(Person.class, member, 1).orElseThrow().clubs)
                .hasSize(1));
  }

  @Test
  void erasingAMemberTakesItOutOfTheLastVersion() {
    SmartId member = SmartId.of("person", 7);
    remove(member);

    SmartMaintenance.of(unit.factory()).erase(member);

    List<EntityVersion> versions = versions(ID);
    assertThat(versions.get(versions.size() - 1).json()).doesNotContain("\"person@7\"");
  }

  @Test
  void randomEditsReadBackAndSurviveMaintenance() {
    Random random = new Random(13);
    List<String> expected = new ArrayList<>(List.of(describe(new Club())));
    for (int round = 0; round < 12; round++) {
      int changes = round == 0 ? 160 : 1 + random.nextInt(4);
      int number = round;
      edit(
          Club.class,
          ID,
          club -> {
            for (int i = 0; i < changes; i++) {
              club.minutes.add(
                  number < 8 ? club.minutes.size() : 150, "minute number " + random.nextInt(99));
              club.lockers.put(random.nextInt(2_000), "locker " + i);
              club.visits.add(new Visit("secret " + random.nextInt(9), random.nextInt(9)));
            }
            if (number % 3 == 2) {
              club.visits.remove(random.nextInt(club.visits.size()));
              club.lockers.keySet().removeIf(key -> key % 20 == number);
            }
            expected.add(describe(club));
          });
    }
    assertThat(described()).isEqualTo(expected);
    SmartMaintenance maintenance = SmartMaintenance.of(unit.factory());

    maintenance.redactHistory("club", "visits.guest");
    assertThat(
            unit.count(
                "smartid_history_parts where content like '%secret%' and since_version < 13"))
        .isZero();
    pruning(maintenance::prune);
    assertThat(unit.count("smartid_history_parts where until_version <= 11")).isZero();
    assertThat(described()).hasSize(3).endsWith(expected.get(12));

    maintenance.redact(ID, "visits", "minutes");
    assertThat(unit.sql("select distinct field_path from smartid_history_parts"))
        .containsExactlyInAnyOrder("lockers", "members");
  }

  private List<String> described() {
    return get(
        em ->
            smart(em).history().versions(ID).stream()
                .map(version -> smart(em).history().at(Club.class, ID, version.number()))
                .map(club -> describe(club.orElseThrow()))
                .toList());
  }

  private static String describe(Club club) {
    return List.of(
            List.copyOf(club.minutes),
            new TreeMap<>(club.lockers),
            club.visits.stream().map(String::valueOf).sorted().toList())
        .toString();
  }

  private void assertMembers(String... expected) {
    assertThat(versions(ID))
        .extracting(version -> version.json().replaceAll(".*(\"members\":\\[[^]]*]).*", "$1"))
        .containsExactly(expected);
  }

  /** The founders and some others, as a document has them. */
  private static String members(long... others) {
    return LongStream.concat(LongStream.range(1, SPARE), LongStream.of(others))
        .mapToObj(id -> "\"person@" + id + "\"")
        .sorted()
        .collect(joining(",", "\"members\":[", "]"));
  }

  private static Club club(EntityManager em) {
    return em.find(Club.class, 1L);
  }

  /** Does some work, and rolls it back. */
  private static void afterSavepoint(EntityManager em, Consumer<Club> work) {
    em.flush();
    Session session = em.unwrap(Session.class);
    Savepoint savepoint = session.doReturningWork(Connection::setSavepoint);
    work.accept(club(em));
    session.doWork(connection -> connection.rollback(savepoint));
    em.clear();
  }
}
