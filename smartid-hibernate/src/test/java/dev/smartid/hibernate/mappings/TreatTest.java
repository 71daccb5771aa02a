package dev.smartid.hibernate.mappings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.Unit;
import jakarta.persistence.DiscriminatorColumn;
import jakarta.persistence.Entity;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.ManyToMany;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Hibernate narrows a treated join with {@code select *}, which must keep the hidden columns. */
class TreatTest extends MappingTest {

  @Entity(name = "Beast")
  @SmartEntity
  static class Beast extends Keyed {}

  @Entity(name = "Goat")
  static class Goat extends Beast {}

  @Entity(name = "Tool")
  @SmartEntity
  @Inheritance(strategy = InheritanceType.JOINED)
  @DiscriminatorColumn
  static class Tool extends Keyed {}

  @Entity(name = "Spade")
  static class Spade extends Tool {}

  @Entity(name = "Farm")
  static class Farm extends Keyed {
    @ManyToMany Set<Beast> beasts = new HashSet<>();
    @ManyToMany Set<Tool> tools = new HashSet<>();
  }

  @BeforeEach
  void fill() {
    Farm farm = with(1, new Farm());
    farm.beasts.addAll(List.of(with(1, new Goat()), with(2, new Goat()), with(3, new Beast())));
    farm.tools.addAll(List.of(with(1, new Spade()), with(2, new Spade()), with(3, new Tool())));
    tx(
        em -> {
          farm.beasts.forEach(em::persist);
          farm.tools.forEach(em::persist);
          em.persist(farm);
        });
    remove(SmartId.of("beast", 2));
    remove(SmartId.of("tool", 2));
  }

  private static void assertTreatedJoins(Unit unit) {
    for (String path : List.of("f.beasts as Goat", "f.tools as Spade")) {
      for (String join : List.of("join", "left join")) {
        String hql =
            "select m from Farm f %s treat(%s) m where m is not null".formatted(join, path);
        unit.run(
            em ->
                assertThat(idsOf(em.createQuery(hql, Keyed.class).getResultList()))
                    .as(hql)
                    .containsExactly(1L));
      }
    }
  }

  @Test
  void aTreatedJoinFindsTheLiveMembers() {
    assertTreatedJoins(unit);
  }

  @Test
  void soItDoesInTablesThatExistedAtStartUp() {
    try (Unit later = new Unit(scratch, entities(), Map.of("hibernate.hbm2ddl.auto", "none"))) {
      assertTreatedJoins(later);
    }
  }
}
