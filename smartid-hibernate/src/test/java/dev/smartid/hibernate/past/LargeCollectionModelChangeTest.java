package dev.smartid.hibernate.past;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.RenamedFrom;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.testing.Database;
import dev.smartid.testing.OnEveryDatabase;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.CollectionTable;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;

/** An edit does not take a large collection over from a version that an earlier model wrote. */
@OnEveryDatabase
class LargeCollectionModelChangeTest {
  private static final int SIZE = 110;

  @Parameter Database database;

  interface Before {
    @Embeddable
    record Visit(String guest, String phone) {}

    @Entity(name = "Club")
    @SmartEntity
    class Club {
      @Id Long id = 1L;
      String name;
      @ElementCollection Set<Visit> visits = new HashSet<>();
      @ElementCollection Set<String> rules = new HashSet<>();
    }
  }

  interface After {
    @Embeddable
    record Visit(String guest, @NotVersioned String phone) {}

    @Entity(name = "Club")
    @SmartEntity
    class Club {
      @Id Long id;
      String name;
      @ElementCollection Set<Visit> visits;

      @RenamedFrom("rules")
      @ElementCollection
      @CollectionTable(name = "Club_rules")
      @Column(name = "rules")
      Set<String> oldRules;

      @ElementCollection
      @CollectionTable(name = "Club_new_rules")
      Set<String> rules;
    }
  }

  @Test
  void aNewVersionHasNeitherAnUnversionedPartNorTheElementsOfARenamedCollection() {
    Before.Club club = new Before.Club();
    for (int i = 0; i < SIZE; i++) {
      club.visits.add(new Before.Visit("guest number " + i, "555-" + i));
      club.rules.add("the rule with the number " + i);
    }

    try (Scratch scratch = database.createScratch();
        Unit before = new Unit(scratch, List.of(Before.Club.class), Map.of());
        Unit after =
            new Unit(
                scratch, List.of(After.Club.class), Map.of("hibernate.hbm2ddl.auto", "update"))) {
      before.run(em -> em.persist(club));
      after.run(em -> em.find(After.Club.class, 1L).name = "edited");

      List<EntityVersion> versions =
          after.call(em -> SmartSession.of(em).history().versions(SmartId.of("club", 1)));
      assertThat(versions.get(versions.size() - 1).json())
          .doesNotContain("555-")
          .contains("\"oldRules\":[\"the rule", "\"rules\":[]");
      assertThat(versions).hasSize(2);
    }
  }
}
