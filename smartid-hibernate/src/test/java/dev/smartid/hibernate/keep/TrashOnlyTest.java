package dev.smartid.hibernate.keep;

import static dev.smartid.hibernate.EntityVersion.Status.LIVE;
import static dev.smartid.hibernate.EntityVersion.Status.TRASHED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.RestoreConflictException;
import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.Keep;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.SmartListener;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OverwritesNewerRows;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OptimisticLockException;
import java.sql.Connection;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.hibernate.Session;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Entities with {@code Keep.TRASH}: they can be restored, and have no versions. */
class TrashOnlyTest extends DatabaseTest {
  @Entity(name = "Login")
  @SmartEntity(keep = Keep.TRASH)
  static class Login {
    @Id Long id;

    @Column(unique = true)
    String name;

    String password;
    @ElementCollection Set<String> roles = new HashSet<>();

    @OneToMany(mappedBy = "login", cascade = CascadeType.ALL)
    List<Visit> visits = new ArrayList<>();
  }

  @Entity(name = "Visit")
  @SmartEntity
  static class Visit {
    @Id Long id;
    @ManyToOne Login login;
  }

  @Entity(name = "Avatar")
  @SmartEntity(keep = Keep.TRASH)
  static class Avatar {
    @Id
    @ComposedId(parent = "login")
    SmartId id;
  }

  private static final SmartId LOGIN = SmartId.of("login", 1);
  private final List<SmartEvent> events = new CopyOnWriteArrayList<>();

  @Override
  protected Map<String, Object> settings() {
    return Map.of(
        "smartid.listeners", (SmartListener) events::add, "smartid.retain.login.trashed", "P1D");
  }

  @BeforeEach
  void forgetEvents() {
    events.clear();
  }

  private static Login login(long id, String name) {
    Login login = new Login();
    login.id = id;
    login.name = name;
    login.roles.add("user");
    return login;
  }

  private SmartId saveWithVisit() {
    Visit visit = new Visit();
    visit.id = 1L;
    visit.login = login(1, "ann");
    visit.login.visits.add(visit);
    save(visit.login);
    return SmartId.of("visit", 1);
  }

  @Test
  void noPathWritesAVersion() {
    save(login(1, "ann"));
    edit(Login.class, LOGIN, login -> login.name = "anna");
    edit(Login.class, LOGIN, login -> login.roles.add("admin"));
    tx(em -> smart(em).attach(LOGIN, new Avatar()));
    tx(em -> em.createQuery("update Login set password = 'x'").executeUpdate());
    tx(em -> em.createQuery("insert into Login (id, name) values (2, 'bob')").executeUpdate());
    tx(em -> em.createQuery("delete from Login").executeUpdate());
    assertThat(unit.count("smartid_trash")).isEqualTo(3);
    restore(LOGIN);

    assertThat(SmartMaintenance.of(unit.factory()).baseline().recorded()).isZero();
    assertThat(unit.count("smartid_history")).isZero();
    assertThat(query("select name from Login")).isEqualTo(List.of("anna"));
    assertThat(isTrashed(LOGIN.child("avatar"))).isFalse();
  }

  @Test
  void theTrashSaysWhoDeletedWhatAndRestoresIt() {
    SmartId visit = saveWithVisit();
    tx(
        em -> {
          smart(em).actor("bob");
          em.remove(em.find(Login.class, 1L));
        });

    assertThat(
            this.<List<TrashEntry<Object>>>get(em -> smart(em).trash().deletes(Paging.newest(5))))
        .extracting(TrashEntry::id, TrashEntry::actor, TrashEntry::wentWith)
        .containsExactly(tuple(LOGIN, "bob", List.of(visit)));
    restore(LOGIN);
    assertThat(statuses(visit)).containsExactly(LIVE, TRASHED, LIVE);
    assertThat(unit.count("smartid_trash")).isZero();
    assertThat(events)
        .filteredOn(event -> event.id().equals(LOGIN))
        .extracting(SmartEvent::kind, SmartEvent::number)
        .containsExactly(tuple(SmartEvent.Kind.TRASHED, 0L), tuple(SmartEvent.Kind.RESTORED, 0L));
  }

  @Test
  void listenersHearTheNetEffect() {
    save(login(1, "ann"));
    tx(
        em -> {
          em.remove(em.find(Login.class, 1L));
          smart(em).trash().restore(LOGIN);
        });
    assertThat(events).isEmpty();

    tx(
        em -> {
          em.remove(em.find(Login.class, 1L));
          em.remove(smart(em).trash().restore(LOGIN));
        });
    assertThat(events).extracting(SmartEvent::kind).containsExactly(SmartEvent.Kind.TRASHED);
  }

  @Test
  void aRestoreThatIsRolledBackToASavepointLeavesTheRecord() {
    save(login(1, "ann"));
    tx(
        em -> {
          em.remove(em.find(Login.class, 1L));
          em.flush();
          Session session = em.unwrap(Session.class);
          Savepoint savepoint = session.doReturningWork(Connection::setSavepoint);
          smart(em).trash().restore(LOGIN);
          session.doWork(connection -> connection.rollback(savepoint));
          em.clear();
        });

    assertThat(unit.count("smartid_trash")).isEqualTo(1);
  }

  @Test
  void aTrashedRowFreesItsUniqueValueAndKeepsItsKey() {
    save(login(1, "ann"));
    remove(LOGIN);
    save(login(2, "ann"));

    assertThat(failure(TrashedException.class, em -> em.persist(login(1, "other"))).id())
        .isEqualTo(LOGIN);
    assertThat(failure(RestoreConflictException.class, em -> smart(em).trash().restore(LOGIN)))
        .hasMessageContaining("login@2");
    tx(em -> smart(em).trash().replace(login(1, "other")));
    assertThat(query("select name from Login order by id")).isEqualTo(List.of("other", "ann"));
  }

  @Test
  @OverwritesNewerRows
  void anEditOfARowThatAnotherHasTrashedFails() {
    save(login(1, "ann"));

    assertThat(
            failure(
                OptimisticLockException.class,
                em -> {
                  em.find(Login.class, 1L).name = "late";
                  remove(LOGIN);
                }))
        .hasMessageContaining("login@1");
    assertThat(unit.sql("select name from Login")).containsExactly("ann");
  }

  @Test
  void thePastIsRefusedAndOthersSeeItAsItIsNow() {
    SmartId visit = saveWithVisit();
    edit(Login.class, LOGIN, login -> login.name = "anna");

    assertThat(
            failure(
                HistoryUnavailableException.class,
                em -> smart(em).history().asOf(Login.class, LOGIN, clock.instant())))
        .hasMessageContaining("Keep.TRASH");
    tx(
        em ->
            assertThat(smart(em).history().at(Visit.class, visit, 1).orElseThrow().login.name)
                .isEqualTo("anna"));
  }

  @Test
  void baselineListsTheRowsThatAMigrationHasMarked() {
    unit.sql("insert into Login (id, name, smartid_trashed) values (1, 'ann', 77)");
    SmartMaintenance maintenance = SmartMaintenance.of(unit.factory());

    assertThat(maintenance.verify().isClean()).isFalse();
    assertThat(maintenance.baseline().recorded()).isEqualTo(1);
    assertThat(this.<List<TrashEntry<Login>>>get(em -> smart(em).trash().list(Login.class)))
        .extracting(TrashEntry::id)
        .containsExactly(LOGIN);
  }

  @Test
  void purgeEraseAndRedactWork() {
    save(login(1, "ann"), login(2, "bob"), login(3, "cy"));
    remove(LOGIN);
    clock.advance(Duration.ofDays(2));
    SmartMaintenance maintenance = SmartMaintenance.of(unit.factory());
    maintenance.purge();
    maintenance.erase(SmartId.of("login", 2));
    maintenance.redact(SmartId.of("login", 3), "name");

    assertThat(unit.sql("select id from Login where name is null")).containsExactly(3L);
    assertThat(unit.count("Login")).isEqualTo(1);
    assertThat(unit.count("smartid_trash") + unit.count("smartid_history")).isZero();
  }

  @Test
  @OverwritesNewerRows
  void racingUpsertsMakeOneRowEach() {
    assertThat(
            race(
                8,
                (race, thread) ->
                    IntStream.range(0, 4)
                        .forEach(
                            round ->
                                tx(
                                    em ->
                                        smart(em)
                                            .upsert(
                                                Login.class,
                                                SmartId.of("login", 2 * round + thread % 2),
                                                login -> login.password = "by " + thread)))))
        .isEmpty();

    assertThat(unit.count("Login")).isEqualTo(8);
  }
}
