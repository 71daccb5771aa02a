package dev.smartid.hibernate.past;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import dev.smartid.SmartId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.RenamedFrom;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartMaintenance;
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
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;

/** Edits of an entity whose large collections an earlier model has stored. */
@OnEveryDatabase
class LargeCollectionModelChangeTest {
  private static final int SIZE = 110;

  @Parameter Database database;
  private Scratch scratch;
  private Unit after;

  interface Before {
    @Embeddable
    record OldVisit(String guest, String phone) {}

    @Entity(name = "Club")
    @SmartEntity
    class Club {
      @Id Long id = 1L;
      String name;
      @ElementCollection Set<OldVisit> visits = new HashSet<>();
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

  @BeforeEach
  void writeWithTheEarlierModel() {
    Before.Club club = new Before.Club();
    for (int i = 0; i < SIZE; i++) {
      club.visits.add(new Before.OldVisit("guest number " + i, "555-" + i));
      club.rules.add("the rule with the number " + i);
    }
    scratch = database.createScratch();
    try (Unit before = new Unit(scratch, List.of(Before.Club.class), Map.of())) {
      before.run(em -> em.persist(club));
    }
    after =
        new Unit(scratch, List.of(After.Club.class), Map.of("hibernate.hbm2ddl.auto", "update"));
  }

  @AfterEach
  void drop() {
    after.close();
    scratch.close();
  }

  @Test
  void aNewVersionHasNeitherAnUnversionedPartNorTheElementsOfARenamedCollection() {
    after.run(em -> em.find(After.Club.class, 1L).name = "edited");

    assertThat(documents())
        .hasSize(2)
        .last(STRING)
        .doesNotContain("555-")
        .contains("\"oldRules\":[\"the rule", "\"rules\":[]");
  }

  @Test
  void aWriterWhoseSnapshotIsOlderThanARedactionOfItsLastVersionCommits() {
    after.run(
        em -> {
          After.Club club = em.find(After.Club.class, 1L);
          assertThat(club.visits).hasSize(SIZE);
          SmartMaintenance.of(after.factory()).redactHistory("club", "visits.phone");
          club.visits.remove(new After.Visit("guest number 7", "555-7"));
        });

    List<String> documents = documents();
    assertThat(documents).hasSize(2).noneMatch(document -> document.contains("555-"));
    assertThat(documents.get(0)).contains("\"guest number 7\"");
    assertThat(documents.get(1)).doesNotContain("\"guest number 7\"");
    assertThat(after.count("smartid_history_parts where field_path = 'visits'")).isEqualTo(SIZE);
  }

  private List<String> documents() {
    return after.call(em -> SmartSession.of(em).history().versions(SmartId.of("club", 1))).stream()
        .map(EntityVersion::json)
        .toList();
  }
}
