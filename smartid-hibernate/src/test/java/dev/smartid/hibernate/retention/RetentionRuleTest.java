package dev.smartid.hibernate.retention;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.MappingRefusedException;
import dev.smartid.annotations.Retain;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A bad rule stops start-up, and is named. */
class RetentionRuleTest {
  @Entity(name = "OrderLine")
  @SmartEntity
  @Retain(versions = 5)
  static class OrderLine {
    @Id Long id;
    int amount;
  }

  @Entity(name = "Special")
  @Retain(versions = 2)
  static class Special extends OrderLine {}

  @Entity(name = "Bad")
  @SmartEntity
  @Retain(age = "P-1D", versions = 0, trashed = "30 days")
  static class Bad {
    @Id Long id;
  }

  @Entity(name = "Plain")
  @Retain(versions = 1)
  static class Plain {
    @Id Long id;
  }

  @Test
  void everyBadRuleIsNamedAtOnce() {
    assertThat(
            faults(
                List.of(OrderLine.class, Special.class, Bad.class, Plain.class),
                Map.of(
                    "smartid.retain.ordr.age",
                    "P1D",
                    "smartid.retain.orderLine.count",
                    "3",
                    "smartid.retain.age",
                    "P1D")))
        .satisfiesExactlyInAnyOrder(
            fault -> assertThat(fault).contains("@Retain(age) on Bad", "'P-1D'"),
            fault -> assertThat(fault).contains("@Retain(versions) on Bad", "'0'"),
            fault -> assertThat(fault).contains("@Retain(trashed) on Bad", "'30 days'", "P30D"),
            fault -> assertThat(fault).contains("Plain", "@SmartEntity"),
            fault -> assertThat(fault).contains("Special", "Move it to OrderLine"),
            fault ->
                assertThat(fault)
                    .contains("smartid.retain.ordr.age", "Known types: bad, orderLine"),
            fault -> assertThat(fault).contains("smartid.retain.orderLine.count", ".versions"),
            fault -> assertThat(fault).contains("smartid.retain.age", "<type>"));
  }

  @ParameterizedTest
  @CsvSource({
    "age,-P1D",
    "age,P",
    "age,PT",
    "age,P1DT-1H",
    "age,''",
    "trashed,P999999999Y",
    "versions,-1",
    "versions,1.5",
    "versions,99999999999999999999"
  })
  void aBadSettingIsNamed(String part, String value) {
    String setting = "smartid.retain.orderLine." + part;
    assertThat(faults(List.of(OrderLine.class), Map.of(setting, value)))
        .singleElement()
        .asString()
        .contains(setting, "'" + value + "'");
  }

  @ParameterizedTest
  @CsvSource({
    "orderLine.versions,' 1 ',6",
    "orderline.versions,3,4",
    "order-line.VERSIONS,forever,0",
    "orderLine.age,' p1dt12h ',0",
    "orderLine.age,Forever,0",
    "orderLine.age,PT0S,2",
    "another.age,P2W,2"
  })
  void aSettingOverridesItsPartHoweverItIsTyped(String setting, String value, long removed) {
    try (Scratch scratch = Database.H2.createScratch();
        Unit unit =
            new Unit(
                scratch,
                List.of(OrderLine.class),
                Map.of(
                    "smartid.retain." + setting,
                    value,
                    "smartid.retain.shared",
                    setting.startsWith("another")))) {
      OrderLine line = new OrderLine();
      line.id = 1L;
      unit.run(em -> em.persist(line));
      for (int i = 0; i < 6; i++) {
        unit.run(em -> em.find(OrderLine.class, 1L).amount++);
      }
      assertThat(SmartMaintenance.of(unit.factory()).prune().removed()).isEqualTo(removed);
    }
  }

  private static List<String> faults(List<Class<?>> entities, Map<String, Object> settings) {
    try (Scratch scratch = Database.H2.createScratch()) {
      return DatabaseTest.causeOf(
              MappingRefusedException.class, () -> new Unit(scratch, entities, settings).close())
          .faults();
    }
  }
}
