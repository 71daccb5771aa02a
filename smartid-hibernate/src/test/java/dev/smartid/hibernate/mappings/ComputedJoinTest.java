package dev.smartid.hibernate.mappings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.SmartId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.ManyToOne;
import org.hibernate.annotations.JoinFormula;
import org.junit.jupiter.api.Test;

/** The history cannot tell the target of a {@code @JoinFormula} with a subquery, and says so. */
class ComputedJoinTest extends MappingTest {
  private static final String LAST_BID = "(select max(b.id) from Bid b where b.lot = id)";

  @Entity(name = "Bid")
  @SmartEntity
  static class Bid extends Keyed {
    Long lot;

    public Long getId() {
      return id;
    }
  }

  @Entity(name = "LazyLot")
  @SmartEntity
  static class LazyLot extends Keyed {
    String title;

    @ManyToOne(fetch = FetchType.LAZY)
    @JoinFormula(LAST_BID)
    Bid latest;

    @ManyToOne
    @NotVersioned
    @JoinFormula(LAST_BID)
    Bid leftOut;
  }

  @Entity(name = "EagerLot")
  @SmartEntity
  static class EagerLot extends Keyed {
    @ManyToOne
    @JoinFormula(LAST_BID)
    Bid latest;
  }

  @Test
  void aLazyOneFailsOnUse() {
    save(with(7, new Bid(), bid -> bid.lot = 1L));
    SmartId id = save(with(1, new LazyLot(), lot -> lot.title = "old"));
    edit(LazyLot.class, id, lot -> lot.title = "new");

    assertThat(at(LazyLot.class, id, 1, lot -> lot.title + lot.leftOut)).isEqualTo("oldnull");
    assertThatThrownBy(() -> at(LazyLot.class, id, 1, lot -> lot.latest.getId()))
        .isInstanceOf(HistoryUnavailableException.class)
        .hasMessageContainingAll("'latest'", "@NotVersioned");

    revert(id, 1);
    assertThat(now(LazyLot.class, id, lot -> lot.title + lot.latest.getId())).isEqualTo("old7");
  }

  @Test
  void anEagerOneWhoseFieldsCouldBeReadFailsAtOnce() {
    SmartId id = save(with(1, new EagerLot()));

    assertThatThrownBy(() -> at(EagerLot.class, id, 1, lot -> lot.id))
        .isInstanceOf(HistoryUnavailableException.class);
    remove(id);
    assertThat(maintenance().erase(id).erased()).containsExactly(id);
  }
}
