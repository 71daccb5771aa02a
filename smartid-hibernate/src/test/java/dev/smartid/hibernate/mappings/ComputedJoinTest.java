package dev.smartid.hibernate.mappings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.ManyToOne;
import org.hibernate.annotations.JoinFormula;
import org.junit.jupiter.api.Test;

/** A {@code @JoinFormula} with a subquery is in no version, and is computed for the past. */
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
  void aLazyOneLeadsToTheTargetOfThatTime() {
    save(with(7, new Bid(), bid -> bid.lot = 1L));
    SmartId id = save(with(1, new LazyLot(), lot -> lot.title = "old"));
    edit(LazyLot.class, id, lot -> lot.title = "new");

    assertThat(at(LazyLot.class, id, 1, lot -> lot.title + lot.leftOut)).isEqualTo("oldnull");
    save(with(8, new Bid(), bid -> bid.lot = 1L));
    assertThat(at(LazyLot.class, id, 1, lot -> String.valueOf(lot.latest.getId()))).isEqualTo("7");

    revert(id, 1);
    assertThat(now(LazyLot.class, id, lot -> lot.title + lot.latest.getId())).isEqualTo("old8");
  }

  @Test
  void anEagerOneIsNullWhereItHadNoTarget() {
    SmartId id = save(with(1, new EagerLot()));

    save(with(7, new Bid(), bid -> bid.lot = 1L));
    assertThat(at(EagerLot.class, id, 1, lot -> String.valueOf(lot.latest))).isEqualTo("null");
    remove(id);
    assertThat(maintenance().erase(id).erased()).containsExactly(id);
  }
}
