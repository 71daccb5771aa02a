package dev.smartid.hibernate.keep;

import static dev.smartid.hibernate.EntityVersion.Kind.CHANGED;
import static dev.smartid.hibernate.EntityVersion.Kind.CREATED;
import static dev.smartid.hibernate.EntityVersion.Status.DELETED;
import static dev.smartid.hibernate.EntityVersion.Status.LIVE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.Keep;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.ForeignKey;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.JoinTable;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToOne;
import jakarta.persistence.PostRemove;
import jakarta.persistence.Table;
import jakarta.persistence.Transient;
import java.sql.Connection;
import java.sql.Savepoint;
import java.util.EnumSet;
import java.util.Set;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.annotations.OnDelete;
import org.hibernate.annotations.OnDeleteAction;
import org.hibernate.annotations.SQLDelete;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Real deletes that have several effects at once, or fewer than their foreign keys suggest. */
class DeleteEffectsTest extends DatabaseTest {

  @Entity(name = "Lease")
  static class Lease {
    @Id Long id;

    @OneToOne(mappedBy = "lease", orphanRemoval = true)
    Site site;
  }

  @Entity(name = "Site")
  static class Site {
    @Id Long id;
    @OneToOne Lease lease;
    @Transient Runnable afterRemove = () -> {};

    @PostRemove
    void removed() {
      afterRemove.run();
    }
  }

  @Entity(name = "Painter")
  static class Painter {
    @Id Long id;
  }

  /** Its own SQL deletes only an agency that has closed. */
  @Entity(name = "Agency")
  @SQLDelete(sql = "delete from Agency where id = ? and closed = true")
  static class Agency {
    @Id Long id;
    boolean closed;
  }

  @Entity(name = "Landlord")
  @SQLDelete(sql = "update Landlord set retired = true where id = ?")
  static class Landlord {
    @Id Long id;
    boolean retired;
    @ManyToOne Lamp favourite;
  }

  @Entity(name = "Room")
  @SmartEntity(keep = Keep.HISTORY)
  static class Room {
    @Id Long id;
    String name;

    @ManyToOne
    @OnDelete(action = OnDeleteAction.CASCADE)
    Site site;

    @ManyToOne
    @OnDelete(action = OnDeleteAction.CASCADE)
    Agency agency;

    @ManyToOne
    @OnDelete(action = OnDeleteAction.CASCADE)
    Landlord landlord;

    @ManyToOne
    @JoinTable(
        name = "room_painter",
        joinColumns = @JoinColumn(name = "room"),
        inverseJoinColumns = @JoinColumn(name = "painter"))
    Painter painter;
  }

  @Entity(name = "Lamp")
  @SmartEntity(keep = Keep.HISTORY)
  static class Lamp {
    @Id Long id;

    @ManyToOne(cascade = CascadeType.PERSIST)
    @OnDelete(action = OnDeleteAction.CASCADE)
    Room room;

    @ManyToOne
    @OnDelete(action = OnDeleteAction.SET_NULL)
    Site boughtFor;
  }

  @Entity(name = "Plan")
  @Table(name = "floor_plan")
  @SmartEntity(keep = Keep.HISTORY)
  static class Plan {
    @Id
    @ComposedId(parent = "room")
    SmartId id;
  }

  @Entity(name = "Remark")
  @SmartEntity(keep = Keep.TRASH)
  static class Remark {
    @Id Long id;

    @ManyToOne
    @JoinColumn(
        name = "site",
        foreignKey =
            @ForeignKey(
                foreignKeyDefinition = "foreign key (site) references Site (id) on delete cascade"))
    Site site;
  }

  private static final SmartId ROOM = SmartId.of("room", 1);
  private static final SmartId PLAN = ROOM.child("plan");
  private static final SmartId LAMP = SmartId.of("lamp", 1);

  private final Set<Database> migrated = EnumSet.noneOf(Database.class);

  @BeforeEach
  void fill() {
    if (migrated.add(database)) {
      unit.sql("drop table room_painter");
      unit.sql(
          "create table room_painter (room bigint primary key, painter bigint, foreign key (room) references Room (id) on delete cascade, foreign key (painter) references Painter (id) on delete cascade)");
    }
    unit.sql("insert into Site (id) values (1), (2), (3)");
    unit.sql("insert into Painter (id) values (1)");
    unit.sql("insert into Agency (id, closed) values (1, true)");
    unit.sql("insert into Landlord (id, retired) values (1, false)");
    tx(
        em -> {
          Room room = new Room();
          room.id = 1L;
          room.name = "hall";
          room.site = em.find(Site.class, 1L);
          room.painter = em.find(Painter.class, 1L);
          room.agency = em.find(Agency.class, 1L);
          room.landlord = em.find(Landlord.class, 1L);
          em.persist(room);
          smart(em).attach(ROOM, new Plan());
        });
  }

  private void saveLamp(boolean inRoom) {
    tx(
        em -> {
          Lamp lamp = new Lamp();
          lamp.id = 1L;
          lamp.room = inRoom ? em.find(Room.class, 1L) : null;
          lamp.boughtFor = em.find(Site.class, 1L);
          em.persist(lamp);
        });
  }

  @Test
  void aRowThatOneStatementBothChangesAndDeletesGetsItsVersion() {
    saveLamp(true);

    tx(em -> em.createQuery("delete from Site").executeUpdate());

    assertThat(statuses(LAMP)).containsExactly(LIVE, DELETED);
  }

  @Test
  void theDeleteOfAComposedChildDoesNotVersionTheOtherRowsTooSoon() {
    saveLamp(false);

    tx(em -> em.remove(em.find(Site.class, 1L)));

    assertThat(statuses(PLAN)).containsExactly(LIVE, DELETED);
    assertThat(versions(LAMP)).extracting(EntityVersion::kind).containsExactly(CREATED, CHANGED);
  }

  @Test
  void norItsEditedParentInAStatelessSession() {
    unit.factory()
        .unwrap(SessionFactory.class)
        .inStatelessTransaction(
            session -> {
              Room room = session.get(Room.class, 1L);
              room.name = "edited";
              session.update(room);
              session.delete(room);
            });

    assertThat(statuses(ROOM)).containsExactly(LIVE, DELETED);
    assertThat(versions(ROOM).get(1).json()).contains("edited");
  }

  @Test
  void norItsEditedParentInABulkDelete() {
    tx(
        em -> {
          em.find(Room.class, 1L).name = "edited";
          em.flush();
          em.clear();
          em.createQuery("delete from Site").executeUpdate();
        });

    assertThat(statuses(ROOM)).containsExactly(LIVE, DELETED);
    assertThat(versions(ROOM).get(1).json()).contains("edited");
  }

  @Test
  void norDoesAnotherSessionThatACallbackFlushes() {
    saveLamp(false);

    tx(
        em -> {
          Site first = em.find(Site.class, 2L);
          first.afterRemove =
              () -> {
                try (Session audit =
                    em.unwrap(Session.class).sessionWithOptions().connection().openSession()) {
                  Painter painter = new Painter();
                  painter.id = 2L;
                  audit.persist(painter);
                  audit.flush();
                }
              };
          em.remove(first);
          em.remove(em.find(Site.class, 1L));
        });

    assertThat(statuses(ROOM)).containsExactly(LIVE, DELETED);
    assertThat(statuses(LAMP)).containsExactly(LIVE, LIVE);
  }

  @Test
  void aDeleteBeforeASavepointKeepsItsVersion() {
    saveLamp(false);
    tx(
        em -> {
          Lamp lamp = em.find(Lamp.class, 1L);
          lamp.boughtFor = null;
          smart(em).history().versions(LAMP);
          em.remove(lamp);
          em.flush();
          Session session = em.unwrap(Session.class);
          Savepoint savepoint = session.doReturningWork(Connection::setSavepoint);
          smart(em).history().versions(LAMP);
          session.doWork(connection -> connection.rollback(savepoint));
        });

    assertThat(statuses(LAMP)).containsExactly(LIVE, DELETED);
  }

  @Test
  void aCascadeIntoAJoinTableOnlyChangesTheEntity() {
    tx(em -> em.createQuery("delete from Painter").executeUpdate());

    assertThat(statuses(ROOM)).containsExactly(LIVE, LIVE);
    assertThat(statuses(PLAN)).containsExactly(LIVE);
  }

  @Test
  void aRowThatMovesAwayAfterAnOrphanRemovalKeepsItsChildren() {
    unit.sql("insert into Lease (id) values (1)");
    unit.sql("update Site set lease_id = 1 where id = 2");

    tx(
        em -> {
          Site other = em.find(Site.class, 3L);
          Room room = em.find(Room.class, 1L);
          em.find(Lease.class, 1L).site = null;
          Site left = room.site;
          room.site = other;
          em.remove(left);
        });

    assertThat(statuses(ROOM)).containsExactly(LIVE, LIVE);
    assertThat(statuses(PLAN)).containsExactly(LIVE);
  }

  @Test
  void anSqlDeleteThatLeavesItsRowTakesNothingAlong() {
    tx(em -> em.remove(em.find(Landlord.class, 1L)));

    assertThat(statuses(ROOM)).containsExactly(LIVE);
    assertThat(statuses(PLAN)).containsExactly(LIVE);
  }

  @Test
  void anSqlDeleteThatDeletesIsFollowed() {
    tx(em -> em.remove(em.find(Agency.class, 1L)));

    assertThat(statuses(ROOM)).containsExactly(LIVE, DELETED);
    assertThat(statuses(PLAN)).containsExactly(LIVE, DELETED);
  }

  @Test
  void soIsABulkDeleteOfItsEntity() {
    tx(em -> em.createQuery("delete from Agency").executeUpdate());

    assertThat(statuses(ROOM)).containsExactly(LIVE, DELETED);
  }

  @Test
  void aRemoveThatIsTakenBackKeepsTheComposedChildren() {
    tx(
        em -> {
          Room room = em.find(Room.class, 1L);
          em.remove(room);
          em.persist(room);
        });

    assertThat(statuses(PLAN)).containsExactly(LIVE);
  }

  @Test
  void soDoesOneThatTheFlushTakesBackByACascade() {
    saveLamp(true);

    tx(em -> em.remove(em.find(Lamp.class, 1L).room));

    assertThat(statuses(ROOM)).containsExactly(LIVE);
    assertThat(statuses(PLAN)).containsExactly(LIVE);
  }

  @Test
  void aTrashedRowThatACascadeTakesLeavesTheTrash() {
    unit.sql("insert into Remark (id, site) values (1, 2)");
    remove(SmartId.of("remark", 1));

    tx(em -> em.remove(em.find(Site.class, 2L)));

    assertThat(unit.count("Remark")).isZero();
    assertThat(unit.count("smartid_trash")).isZero();
  }
}
