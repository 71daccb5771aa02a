package dev.smartid.hibernate.past;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.annotations.RenamedFrom;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Change;
import dev.smartid.hibernate.DocumentUpgrade;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.VerifyReport;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.Column;
import jakarta.persistence.DiscriminatorValue;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Versions that an earlier model wrote, read by a later one. */
@OnEveryDatabase
class ModelChangeTest {
  private static final SmartId ID = SmartId.of("shirt", 1);

  @org.junit.jupiter.params.Parameter Database database;
  private Scratch scratch;
  private Unit before;

  interface Before {
    enum OldSize {
      SMALL,
      HUGE
    }

    @Embeddable
    record OldLabel(String txt) {}

    @Entity(name = "Garment")
    @Table(name = "shirts")
    @SmartEntity("shirt")
    class Garment {
      @Id Long id;
      String colour;
      String dropped;

      @Enumerated(EnumType.STRING)
      @Column(name = "fit", columnDefinition = "varchar(20)")
      OldSize size;

      @Embedded OldLabel label;
    }

    @Entity(name = "Tee")
    @DiscriminatorValue("T")
    class Tee extends Garment {}

    @Entity(name = "Hat")
    @SmartEntity
    class Hat {
      @Id Long id;
    }
  }

  interface After {
    enum Size {
      SMALL,
      LARGE
    }

    @Embeddable
    record Label(@RenamedFrom("txt") @Column(name = "txt") String text) {}

    @Entity(name = "Shirt")
    @Table(name = "shirts")
    @SmartEntity("shirt")
    class Shirt {
      @Id Long id;

      @RenamedFrom({"hue", "colour"})
      @Column(name = "colour")
      String color;

      Integer added = 7;

      @Enumerated(EnumType.STRING)
      @Column(name = "fit", columnDefinition = "varchar(20)")
      Size size;

      @Embedded Label label;
    }

    @Entity(name = "TeeShirt")
    @DiscriminatorValue("T")
    @RenamedFrom("Tee")
    class TeeShirt extends Shirt {}
  }

  @BeforeEach
  void writeWithTheEarlierModel() {
    scratch = database.createScratch();
    before = new Unit(scratch, DatabaseTest.entitiesIn(Before.class), Map.of());
    Before.Tee tee = new Before.Tee();
    tee.id = 1L;
    tee.colour = "red";
    tee.dropped = "gone";
    tee.size = Before.OldSize.HUGE;
    tee.label = new Before.OldLabel("cotton");
    Before.Hat hat = new Before.Hat();
    hat.id = 1L;
    before.run(em -> List.of(tee, hat).forEach(em::persist));
    before.run(em -> em.find(Before.Tee.class, 1L).size = Before.OldSize.SMALL);
    before.sql("alter table shirts add column added integer");
  }

  @AfterEach
  void drop() {
    before.close();
    scratch.close();
  }

  private Unit after(Map<String, Object> settings) {
    Map<String, Object> all = new HashMap<>(settings);
    all.put("hibernate.hbm2ddl.auto", "none");
    return new Unit(scratch, DatabaseTest.entitiesIn(After.class), all);
  }

  @Test
  void addedDroppedAndRenamedFieldsAndClassesReadByThemselves() {
    try (Unit after = after(Map.of())) {
      after.run(
          em ->
              assertThat(
                      SmartSession.of(em).history().at(After.TeeShirt.class, ID, 2).orElseThrow())
                  .extracting(old -> old.color, old -> old.label.text(), old -> old.added)
                  .containsExactly("red", "cotton", 7));
      VerifyReport report = SmartMaintenance.of(after.factory()).verify();
      assertThat(report.differing()).isEmpty();
      assertThat(report.unknownTypes()).containsExactly("hat");

      after.run(em -> em.find(After.Shirt.class, 1L).color = "blue");
      after.run(
          em -> {
            History history = SmartSession.of(em).history();
            assertThat(history.diff(ID, 2, 3)).containsExactly(new Change("color", "red", "blue"));
            assertThat(history.revert(After.Shirt.class, ID, 2).color).isEqualTo("red");
            assertThat(history.versions(SmartId.of("hat", 1))).hasSize(1);
          });
    }
  }

  @Test
  void aDroppedConstantNamesItsFieldUntilAnUpgradeRewritesIt() {
    try (Unit after = after(Map.of())) {
      assertThatThrownBy(
              () -> after.run(em -> SmartSession.of(em).history().at(After.Shirt.class, ID, 1)))
          .isInstanceOf(SmartIdException.class)
          .hasMessageContainingAll("'size' from version 1 of shirt@1", "HUGE", "DocumentUpgrade");
    }
    for (Object setting : List.of(new HugeIsLarge(), " " + HugeIsLarge.class.getName() + ", ")) {
      try (Unit after = after(Map.of("smartid.upgrades", setting))) {
        after.run(
            em -> {
              assertThat(
                      SmartSession.of(em).history().at(After.Shirt.class, ID, 1).orElseThrow().size)
                  .isEqualTo(After.Size.LARGE);
              assertThat(SmartSession.of(em).history().versions(ID).get(0).json()).contains("HUGE");
            });
      }
    }
  }

  public static class HugeIsLarge implements DocumentUpgrade {
    @Override
    public void upgrade(EntityVersion version, Map<String, Object> document) {
      document.replace("size", "HUGE", "LARGE");
    }
  }
}
