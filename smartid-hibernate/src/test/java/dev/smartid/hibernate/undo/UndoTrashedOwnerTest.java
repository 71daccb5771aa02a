package dev.smartid.hibernate.undo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.hibernate.*;
import dev.smartid.hibernate.undo.Trade.*;
import jakarta.persistence.EntityManager;
import java.util.*;
import org.junit.jupiter.api.Test;

/** Undoes changes in which a live owner has taken a member from a trashed one. */
class UndoTrashedOwnerTest extends UndoTestBase {
  @Override
  protected List<Class<?>> entities() {
    return entitiesIn(Trade.class);
  }

  private static Team team(EntityManager em, long number) {
    return em.find(Team.class, Team.of(number).id);
  }

  private void trashedTeamWithMember() {
    Customer ann = Customer.of(1);
    Team old = Team.of(1);
    old.players.add(ann);
    old.coaches.add(ann);
    save(ann, old, Team.of(2), Team.of(3));
    remove(idOf(old));
  }

  private VersionQuery playerMovesOn() {
    trashedTeamWithMember();
    VersionQuery job =
        job(
            em -> {
              team(em, 2).players.add(em.find(Customer.class, 1L));
              em.find(Customer.class, 1L).phone = "wrong";
            });
    ann(em -> team(em, 2).players.clear());
    ann(em -> team(em, 3).players.add(em.find(Customer.class, 1L)));
    return job;
  }

  @Test
  void aTrashedOwnerDoesNotBlockAnUndo() {
    undo(playerMovesOn());

    assertThat(values("select phone from Customer")).containsExactly("111");
  }

  @Test
  void overwriteDoesNotTakeAMemberFromALiveOwnerForATrashedOne() {
    undo(playerMovesOn(), OnConflict.OVERWRITE);

    assertThat(values("select t.id from Team t join t.players p")).containsExactly(Team.of(3).id);
  }

  @Test
  void aTrashedOwnerWithAJoinTableDoesNotBlockAnOverwrite() {
    trashedTeamWithMember();
    VersionQuery job = job(em -> team(em, 2).coaches.add(em.find(Customer.class, 1L)));
    ann(em -> team(em, 2).coaches.clear());
    ann(em -> team(em, 3).coaches.add(em.find(Customer.class, 1L)));

    undo(job, OnConflict.OVERWRITE);

    assertThat(values("select t.id from Team t join t.coaches c")).containsExactly(Team.of(3).id);
  }

  @Test
  void theTrashedOwnerGetsAFreeMemberBack() {
    trashedTeamWithMember();

    undo(job(em -> team(em, 2).players.add(em.find(Customer.class, 1L))));

    restore(idOf(Team.of(1)));
    assertThat(values("select t.id from Team t join t.players p")).containsExactly(Team.of(1).id);
  }

  @Test
  void anUndoOfTheUndoTakesTheMemberAgain() {
    trashedTeamWithMember();
    VersionQuery job =
        job(
            em -> {
              team(em, 2).coaches.add(em.find(Customer.class, 1L));
              team(em, 2).players.add(em.find(Customer.class, 1L));
            });

    undo(undoing(job));

    assertThat(values("select t.id from Team t join t.players p")).containsExactly(Team.of(2).id);
    assertThat(values("select t.id from Team t join t.coaches p")).containsExactly(Team.of(2).id);
  }

  @Test
  void theSameForAnOwnerThatWasNew() {
    trashedTeamWithMember();
    VersionQuery job =
        job(
            em -> {
              Team team = Team.of(4);
              team.coaches.add(em.find(Customer.class, 1L));
              team.players.add(em.find(Customer.class, 1L));
              em.persist(team);
            });

    undo(undoing(job));

    assertThat(values("select t.id from Team t join t.players p")).containsExactly(Team.of(4).id);
    assertThat(values("select t.id from Team t join t.coaches p")).containsExactly(Team.of(4).id);
  }

  @Test
  void aRepairTakesTheMemberOut() {
    trashedTeamWithMember();
    VersionQuery job =
        job(
            em -> {
              team(em, 2).coaches.add(em.find(Customer.class, 1L));
              team(em, 2).players.add(em.find(Customer.class, 1L));
            });

    SmartMaintenance.of(unit.factory()).withBatchSize(1).undo(job);

    assertThat(values("select t.id from Team t join t.players p")).isEmpty();
  }

  @Test
  void anOwnerThatReturnsDoesNotKeepWhatItTook() {
    trashedTeamWithMember();
    job(em -> team(em, 2).coaches.add(em.find(Customer.class, 1L)));
    job(em -> team(em, 2).players.add(em.find(Customer.class, 1L)));
    job(em -> em.remove(team(em, 2)));
    job(em -> team(em, 3).coaches.add(em.find(Customer.class, 1L)));
    job(em -> team(em, 3).players.add(em.find(Customer.class, 1L)));

    undo(VersionQuery.all().byActor("job"));

    assertThat(values("select t.id from Team t join t.players p")).isEmpty();
    assertThat(values("select t.id from Team t join t.coaches p")).isEmpty();
  }

  @Test
  void aLiveOwnerComesFirstWithAJoinTable() {
    trashedTeamWithMember();
    job(em -> team(em, 2).coaches.add(em.find(Customer.class, 1L)));
    ann(em -> team(em, 2).coaches.clear());
    ann(em -> team(em, 3).coaches.add(em.find(Customer.class, 1L)));
    job(em -> team(em, 3).coaches.clear());

    undo(VersionQuery.all().byActor("job"));

    assertThat(values("select t.id from Team t join t.coaches p")).containsExactly(Team.of(3).id);
  }

  @Test
  void aLiveOwnerComesFirstWithAJoinColumn() {
    trashedTeamWithMember();
    job(em -> team(em, 2).players.add(em.find(Customer.class, 1L)));
    ann(em -> team(em, 2).players.clear());
    ann(em -> team(em, 3).players.add(em.find(Customer.class, 1L)));
    job(em -> team(em, 3).players.clear());

    undo(VersionQuery.all().byActor("job"));

    assertThat(values("select t.id from Team t join t.players p")).containsExactly(Team.of(3).id);
  }

  @Test
  void anErasedMemberDoesNotBlockAnUndo() {
    trashedTeamWithMember();
    save(Customer.of(2));
    VersionQuery job =
        job(
            em -> {
              team(em, 2).players.add(em.find(Customer.class, 1L));
              em.find(Customer.class, 2L).phone = "wrong";
            });
    ann(em -> team(em, 2).players.clear());
    remove(id("customer@1"));
    SmartMaintenance.of(unit.factory()).erase(id("customer@1"));

    undo(job);

    assertThat(values("select phone from Customer")).containsExactly("111");
  }
}
