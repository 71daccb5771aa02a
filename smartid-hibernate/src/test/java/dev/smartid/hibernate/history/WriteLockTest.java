package dev.smartid.hibernate.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OverwritesNewerRows;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.SecondaryTable;
import java.util.UUID;
import java.util.function.Consumer;
import org.hibernate.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A write keeps no transaction waiting that has to do with other rows. */
class WriteLockTest extends DatabaseTest {
  @SmartEntity
  @Entity(name = "Team")
  static class Team {
    @Id Long id;
    String name = "old";
  }

  @SmartEntity
  @Entity(name = "Player")
  @SecondaryTable(name = "player_note")
  static class Player {
    @Id Long id;
    String name = "old";

    @Column(table = "player_note")
    String note;
  }

  @SmartEntity
  @Entity(name = "Fan")
  static class Fan {
    @Id Long id = 1L;
    String name = "old";
    @ManyToOne Team team;
  }

  @SmartEntity
  @Entity(name = "Animal")
  @Inheritance(strategy = InheritanceType.JOINED)
  static class Animal {
    @Id Long id;
    int meals;
  }

  @Entity(name = "Dog")
  static class Dog extends Animal {
    String breed;
  }

  @Test
  void anEditThatIsNeverFlushedLocksNothing() {
    save(team(1), team(2));

    tx(
        em -> {
          Team dropped = em.find(Team.class, 1L);
          dropped.name = "dropped";
          em.createQuery("from Player", Player.class).getResultList();
          em.detach(dropped);
          em.find(Team.class, 2L).name = "kept";
          em.flush();

          assertThat(unit.sql("select name from Team where id = 1 for update nowait"))
              .containsExactly("old");
        });
  }

  @Test
  void aMissingRowOfASecondaryTableLocksNoGap() {
    save(player(0, "first"), player(1, null));

    tx(
        em -> {
          em.find(Player.class, 1L).name = "edited";
          smart(em).history().versions(SmartId.of("player", 1));

          withoutWaiting(other -> other.persist(player(2, "new")));
        });
  }

  @Test
  void aSecondaryRowThatAnotherHasAddedSinceTheLoadIsKept() {
    SmartId id = save(player(1, null));

    tx(
        em -> {
          Player loaded = em.find(Player.class, 1L);
          edit(Player.class, id, other -> other.note = "theirs");
          loaded.name = "edited";
        });

    assertThat(versions(id))
        .extracting(EntityVersion::json)
        .containsExactly(
            "{\"name\":\"old\",\"note\":null}",
            "{\"name\":\"old\",\"note\":\"theirs\"}",
            "{\"name\":\"edited\",\"note\":\"theirs\"}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "update Fan f set f.name = 'new' where f.team.name = 'old'",
        "update Fan f left join f.team t set f.name = 'new' where t.name = 'old'",
        "delete from Fan f where f.team.name = 'old'"
      })
  void aBulkStatementLocksNoRowThatItOnlyJoins(String statement) {
    if (database.isInnoDb()) {
      return; // where Hibernate's own statement locks them
    }
    Fan fan = new Fan();
    fan.team = team(1);
    save(fan.team, fan);

    tx(
        em -> {
          assertThat(em.createQuery(statement).executeUpdate()).isEqualTo(1);

          assertThat(unit.sql("select name from Team for update nowait")).containsExactly("old");
        });
  }

  @Test
  @OverwritesNewerRows
  void rowsOfSeveralClassesAreLockedInTheOrderOfTheirKeys() {
    tx(
        em -> {
          for (long id = 1; id <= 3; id++) {
            Animal animal = id == 2 ? new Dog() : new Animal();
            animal.id = id;
            em.persist(animal);
          }
        });

    assertThat(
            race(
                2,
                (race, thread) -> {
                  for (int round = 0; round < 20; round++) {
                    tx(
                        em -> {
                          for (long id = 1L + thread; id <= 3; id++) {
                            em.find(Animal.class, id).meals = UUID.randomUUID().hashCode();
                          }
                          race.meet();
                        });
                  }
                }))
        .isEmpty();
  }

  @Test
  void theTransactionOutlivesASessionThatSharedItsConnection() {
    SmartId id = save(team(1));

    tx(
        em -> {
          try (Session child =
              em.unwrap(Session.class).sessionWithOptions().connection().openSession()) {
            child.find(Team.class, 1L).name = "child";
            child.flush();
          }
          em.find(Team.class, 1L).name = "parent";
        });

    assertThat(versions(id)).hasSize(2);
  }

  private void withoutWaiting(Consumer<EntityManager> work) {
    tx(
        em -> {
          boolean mariadb = database.isInnoDb();
          if (mariadb) {
            em.createNativeQuery("set innodb_lock_wait_timeout = 0").executeUpdate();
          }
          try {
            work.accept(em);
            em.flush();
          } finally {
            if (mariadb) {
              em.createNativeQuery("set innodb_lock_wait_timeout = default").executeUpdate();
            }
          }
        });
  }

  private static Team team(long id) {
    Team team = new Team();
    team.id = id;
    return team;
  }

  private static Player player(long id, String note) {
    Player player = new Player();
    player.id = id;
    player.note = note;
    return player;
  }
}
