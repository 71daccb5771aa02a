package dev.smartid.hibernate.trash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.IdClass;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.JoinColumns;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.PostLoad;
import jakarta.persistence.Table;
import jakarta.persistence.UniqueConstraint;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.hibernate.annotations.SQLRestriction;
import org.junit.jupiter.api.Test;

/** What restore, replace and revert return is the entity as {@code find} gives it. */
class RestoredInstanceTest extends DatabaseTest {
  private static final SmartId BRANCH = SmartId.of("branch", 1);
  private static final SmartId CLERK = SmartId.of("clerk", 1);

  @Entity(name = "Branch")
  @SmartEntity
  @Table(uniqueConstraints = @UniqueConstraint(columnNames = {"code", "region"}))
  static class Branch {
    @Id Long id = 1L;
    String region = "north";
    String code = "a";
    String name = "first";

    @OneToMany(mappedBy = "branch")
    List<Clerk> clerks = new ArrayList<>();
  }

  @Entity(name = "Clerk")
  @SmartEntity
  static class Clerk {
    @Id Long id = 1L;

    @ManyToOne
    @JoinColumns({
      @JoinColumn(name = "branch_region", referencedColumnName = "region"),
      @JoinColumn(name = "branch_code", referencedColumnName = "code")
    })
    Branch branch;
  }

  @Entity(name = "Hall")
  @SmartEntity
  static class Hall {
    @Id Long id = 1L;
    String name;

    static Hall named(String name) {
      Hall hall = new Hall();
      hall.name = name;
      return hall;
    }
  }

  @Embeddable
  static class SeatKey implements Serializable {
    @ManyToOne Hall hall;
    int place = 7;

    @Override
    public boolean equals(Object other) {
      return other instanceof SeatKey key && key.place == place && key.hall == hall;
    }

    @Override
    public int hashCode() {
      return place;
    }
  }

  @Entity(name = "Seat")
  @SmartEntity
  static class Seat {
    @EmbeddedId SeatKey key = new SeatKey();
    String colour = "red";
  }

  record BoxKey(Long hall, int place) implements Serializable {}

  @Entity(name = "Box")
  @SmartEntity
  @IdClass(BoxKey.class)
  static class Box {
    @Id @ManyToOne Hall hall;
    @Id int place = 7;
  }

  @Entity(name = "Desk")
  @SmartEntity
  @SQLRestriction("phase <> 'closed'")
  static class Desk {
    @Id Long id = 1L;
    String phase = "open";
    @ManyToMany Set<Lamp> lamps = new HashSet<>();
  }

  @Entity(name = "Lamp")
  @SmartEntity
  static class Lamp {
    static boolean failing;
    @Id Long id = 1L;

    @PostLoad
    void loaded() {
      if (failing) {
        throw new IllegalStateException("broken");
      }
    }
  }

  @Test
  void anOwnerThatHasLeftItsRestrictionShowsTheRestoredMember() {
    Lamp lamp = new Lamp();
    Desk desk = new Desk();
    desk.lamps.add(lamp);
    SmartId id = save(lamp, desk);
    remove(id);
    tx(
        em -> {
          Desk managed = em.find(Desk.class, 1L);
          assertThat(managed.lamps).isEmpty();
          managed.phase = "closed";
          smart(em).trash().restore(id);
          assertThat(managed.lamps).hasSize(1);
        });
  }

  @Test
  void aRestoreWhoseEntityFailsToLoadCannotCommit() {
    SmartId id = save(new Lamp());
    remove(id);
    Lamp.failing = true;
    try (EntityManager em = unit.factory().createEntityManager()) {
      em.getTransaction().begin();
      causeOf(IllegalStateException.class, () -> smart(em).trash().restore(id));
      assertThat(em.getTransaction().getRollbackOnly()).isTrue();
      em.getTransaction().rollback();
    } finally {
      Lamp.failing = false;
    }
  }

  @Test
  void aToOneThatJoinsOnTwoOtherColumns() {
    saveClerk();
    remove(CLERK);
    tx(
        em -> {
          Clerk clerk = smart(em).trash().restore(Clerk.class, CLERK);
          assertThat(clerk.branch.clerks).containsExactly(clerk);
        });
  }

  @Test
  void itsInverseCollectionShowsTheRestoredMember() {
    saveClerk();
    remove(CLERK);
    tx(
        em -> {
          Branch branch = em.find(Branch.class, 1L);
          assertThat(branch.clerks).isEmpty();
          Clerk clerk = smart(em).trash().restore(Clerk.class, CLERK);
          assertThat(branch.clerks).containsExactly(clerk);
        });
  }

  @Test
  void theTargetOfSuchAToOneIsRestoredAndReverted() {
    saveClerk();
    edit(Branch.class, BRANCH, branch -> branch.name = "second");
    remove(BRANCH);
    tx(em -> assertThat(smart(em).trash().restore(Branch.class, BRANCH).clerks).hasSize(1));
    tx(em -> assertThat(smart(em).history().revert(Branch.class, BRANCH, 1).clerks).hasSize(1));
    assertThat(query("select name from Branch")).singleElement().isEqualTo("first");
  }

  @Test
  void suchAToOneIsRevertedAndReplaced() {
    saveClerk();
    edit(Clerk.class, CLERK, clerk -> clerk.branch = null);
    tx(em -> smart(em).history().revert(Clerk.class, CLERK, 1));
    assertThat(query("select branch.id from Clerk")).singleElement().isEqualTo(1L);

    remove(CLERK);
    tx(
        em -> {
          Clerk again = new Clerk();
          again.branch = em.find(Branch.class, 1L);
          Clerk replaced = smart(em).trash().replace(again);
          assertThat(again.branch.clerks).containsExactly(replaced);
        });
  }

  @Test
  void anEagerToOneInAnEmbeddedIdIsLoaded() {
    Seat seat = new Seat();
    seat.key.hall = Hall.named("main");
    save(seat.key.hall, seat);
    SmartId id = idOf(seat);
    edit(Seat.class, id, managed -> managed.colour = "blue");

    assertThat(get(em -> smart(em).require(Seat.class, id)).key.hall.name).isEqualTo("main");
    assertThat(get(em -> smart(em).history().revert(Seat.class, id, 1)).key.hall.name)
        .isEqualTo("main");
    remove(id);
    assertThat(get(em -> smart(em).trash().list(Seat.class)).get(0).entity().key.hall.name)
        .isEqualTo("main");
    assertThat(get(em -> smart(em).trash().restore(Seat.class, id)).key.hall.name)
        .isEqualTo("main");
  }

  @Test
  void anEagerToOneInAnIdClassIsLoaded() {
    Box box = new Box();
    box.hall = Hall.named("main");
    save(box.hall, box);
    SmartId id = idOf(box);
    remove(id);
    assertThat(get(em -> smart(em).trash().restore(Box.class, id)).hall.name).isEqualTo("main");
  }

  private void saveClerk() {
    Clerk clerk = new Clerk();
    clerk.branch = new Branch();
    save(clerk.branch, clerk);
  }
}
