package dev.smartid.hibernate.retention;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.ReferencedException;
import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EraseReport;
import dev.smartid.hibernate.Erasure;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartEvent;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An erase takes what a delete took only when it is asked to. */
class EraseCascadeTest extends RetentionTest {
  @Entity(name = "Keeper")
  @SmartEntity
  static class Keeper {
    @Id Long id = 1L;

    @OneToMany(mappedBy = "keeper", cascade = CascadeType.ALL)
    List<Pet> pets = new ArrayList<>();
  }

  @Entity(name = "Pet")
  @SmartEntity
  static class Pet {
    @Id Long id;
    @ManyToOne Keeper keeper;

    @OneToMany(mappedBy = "pet", cascade = CascadeType.ALL)
    List<Visit> visits = new ArrayList<>();
  }

  @Entity(name = "Visit")
  @SmartEntity
  static class Visit {
    @Id Long id;
    @ManyToOne Pet pet;
  }

  private static final SmartId KEEPER = SmartId.of("keeper", 1);
  private static final SmartId REX = SmartId.of("pet", 1);
  private static final SmartId TOM = SmartId.of("pet", 2);
  private static final SmartId VISIT_OF_REX = SmartId.of("visit", 1);
  private static final SmartId VISIT_OF_TOM = SmartId.of("visit", 2);

  @BeforeEach
  void saveKeeper() {
    Keeper keeper = new Keeper();
    for (long key = 1; key <= 2; key++) {
      Pet pet = new Pet();
      pet.id = key;
      pet.keeper = keeper;
      keeper.pets.add(pet);
      Visit visit = new Visit();
      visit.id = key;
      visit.pet = pet;
      pet.visits.add(visit);
    }
    save(keeper);
  }

  @Test
  void theRefusalNamesTheOptionThatErasesTheWholeDelete() {
    remove(KEEPER);
    assertThatThrownBy(() -> maintenance().erase(KEEPER))
        .isInstanceOf(ReferencedException.class)
        .hasMessageContaining("withCascade()");
    events.clear();
    List<SmartId> all = List.of(KEEPER, REX, TOM, VISIT_OF_REX, VISIT_OF_TOM);
    EraseReport report = rehearsed(maintenance -> maintenance.withCascade().erase(KEEPER));
    assertThat(report).isEqualTo(new EraseReport(all, 10, List.of()));
    assertThat(dump()).allMatch(line -> line.startsWith("smartid_erasures"));
    assertThat(maintenance().erasures(Paging.oldest(10)))
        .extracting(Erasure::id)
        .containsExactlyInAnyOrderElementsOf(all);
    assertThat(events).extracting(SmartEvent::id).containsExactlyElementsOf(all);
  }

  @Test
  void aMemberTakesOnlyWhatItCascadesTo() {
    remove(KEEPER);
    assertThat(maintenance().withCascade().erase(REX).erased()).containsExactly(REX, VISIT_OF_REX);
    restore(KEEPER);
    assertThat(query("select id from Visit")).isEqualTo(List.of(2L));
  }

  @Test
  void whatIsLiveOrWentWithAnotherDeleteStillHolds() {
    assertThat(holders(refusedErase(maintenance().withCascade(), KEEPER)))
        .containsExactlyInAnyOrder(REX, TOM);
    assertThatThrownBy(() -> maintenance().erase(KEEPER)).hasMessageNotContaining("withCascade");
    remove(TOM);
    remove(KEEPER);
    assertThat(holders(refusedErase(maintenance().withCascade(), KEEPER))).containsExactly(TOM);
    assertThat(exists(REX)).isTrue();
  }
}
