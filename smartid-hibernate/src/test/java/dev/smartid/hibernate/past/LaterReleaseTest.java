package dev.smartid.hibernate.past;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Change;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;

/** Versions from before an owner was annotated, or a column was added. */
@OnEveryDatabase
class LaterReleaseTest {
  @Parameter Database database;

  interface Before {
    @Entity(name = "Cart")
    class Cart {
      @Id Long id = 1L;
    }

    @Entity(name = "Item")
    @SmartEntity
    class Item {
      @Id Long id = 1L;
      @ManyToOne Before.Cart cart;
    }
  }

  interface Annotated {
    @Entity(name = "Cart")
    @SmartEntity
    class Cart {
      @Id Long id;

      @OneToMany(mappedBy = "cart")
      List<Item> items = new ArrayList<>();
    }

    @Entity(name = "Item")
    @SmartEntity
    class Item {
      @Id Long id;
      @ManyToOne Annotated.Cart cart;
    }
  }

  interface Widened {
    @Entity(name = "Item")
    @SmartEntity
    class Item {
      @Id Long id;
      Integer amount;
    }
  }

  @Test
  void anOwnerAnnotatedLaterHasItsMembers() {
    SmartId cart = SmartId.of("cart", 1);
    try (Scratch scratch = database.createScratch();
        Unit before = firstRelease(scratch);
        Unit after = release(scratch, Annotated.class)) {
      SmartMaintenance maintenance = SmartMaintenance.of(after.factory());
      maintenance.missingDdl().forEach(before::sql);
      assertThat(maintenance.verify().differing()).isEmpty();
      maintenance.baseline();
      assertThat(itemsInFirstVersion(after, cart)).isEqualTo(1);

      after.run(em -> em.find(Annotated.Item.class, 1L).cart = null);
      assertThat(itemsInFirstVersion(after, cart)).isEqualTo(1);
    }
  }

  @Test
  void aBaselineRecordsTheDefaultOfANewColumn() {
    try (Scratch scratch = database.createScratch();
        Unit before = firstRelease(scratch);
        Unit after = release(scratch, Widened.class)) {
      before.sql("alter table Item add column amount integer default 7");
      SmartMaintenance maintenance = SmartMaintenance.of(after.factory());
      assertThat(maintenance.verify().differing()).hasSize(1);

      maintenance.baseline();
      assertThat(maintenance.verify().isClean()).isTrue();
      after.run(
          em ->
              assertThat(SmartSession.of(em).history().diff(SmartId.of("item", 1), 1, 2))
                  .containsExactly(new Change("amount", null, 7)));
    }
  }

  private static int itemsInFirstVersion(Unit unit, SmartId cart) {
    return unit.call(
        em ->
            SmartSession.of(em)
                .history()
                .at(Annotated.Cart.class, cart, 1)
                .orElseThrow()
                .items
                .size());
  }

  private static Unit firstRelease(Scratch scratch) {
    Unit unit = new Unit(scratch, DatabaseTest.entitiesIn(Before.class), Map.of());
    Before.Item item = new Before.Item();
    item.cart = new Before.Cart();
    unit.run(em -> List.of(item.cart, item).forEach(em::persist));
    return unit;
  }

  private static Unit release(Scratch scratch, Class<?> model) {
    return new Unit(
        scratch, DatabaseTest.entitiesIn(model), Map.of("hibernate.hbm2ddl.auto", "none"));
  }
}
