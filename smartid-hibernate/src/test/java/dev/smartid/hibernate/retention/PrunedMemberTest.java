package dev.smartid.hibernate.retention;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.SmartId;
import dev.smartid.annotations.Retain;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OneToOne;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** An old collection is whole or throws, also where a member has since moved to another owner. */
class PrunedMemberTest extends RetentionTest {
  @Entity(name = "Club")
  @SmartEntity
  static class Club {
    @Id Long id = 1L;

    @OneToMany(mappedBy = "club")
    List<Player> players = new ArrayList<>();
  }

  @Entity(name = "Player")
  @SmartEntity
  @Retain(versions = 1)
  static class Player {
    @Id Long id = 1L;
    @ManyToOne Club club;
    @OneToOne Locker locker;
  }

  @Entity(name = "Locker")
  @SmartEntity
  static class Locker {
    @Id Long id = 1L;

    @OneToOne(mappedBy = "locker")
    Player user;
  }

  @Test
  void soDoesTheInverseSideOfAOneToOne() {
    Player player = new Player();
    player.locker = new Locker();
    SmartId locker = save(player.locker, player);
    Instant taken = clock.instant();
    days(1);
    edit(Player.class, idOf(player), own -> own.locker = null);
    pruning(maintenance()::prune);

    failure(
        HistoryUnavailableException.class,
        em -> smart(em).history().asOf(Locker.class, locker, taken));
    tx(
        em ->
            assertThat(
                    smart(em)
                        .history()
                        .asOf(Locker.class, locker, clock.instant())
                        .orElseThrow()
                        .user)
                .isNull());
  }

  private int playersAt(SmartId club, Instant time) {
    return get(em -> smart(em).history().asOf(Club.class, club, time).orElseThrow().players.size());
  }

  @Test
  void aCollectionThrowsOnceTheVersionsOfAFormerMemberArePruned() {
    Player player = new Player();
    player.club = new Club();
    SmartId club = save(player.club, player);
    Instant joined = clock.instant();
    days(1);
    edit(Player.class, idOf(player), own -> own.club = null);
    assertThat(playersAt(club, joined)).isEqualTo(1);

    pruning(maintenance()::prune);
    assertThatThrownBy(() -> playersAt(club, joined))
        .isInstanceOf(HistoryUnavailableException.class);
    assertThat(playersAt(club, clock.instant())).isZero();
  }
}
