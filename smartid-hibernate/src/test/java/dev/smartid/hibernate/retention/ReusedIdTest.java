package dev.smartid.hibernate.retention;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** A revert does not take whoever has the id of an erased entity for that entity. */
class ReusedIdTest extends RetentionTest {
  private static final SmartId ANN = SmartId.of("person", "ann");

  @Entity(name = "Person")
  @SmartEntity
  static class Person {
    @Id SmartId id = ANN;
  }

  @Entity(name = "Passport")
  @SmartEntity
  static class Passport {
    @Id
    @ComposedId(parent = "person")
    SmartId id = ANN.child("passport");
  }

  @Entity(name = "Letter")
  @SmartEntity
  static class Letter {
    @Id @GeneratedSmartId SmartId id;
    String text = "first";
    SmartId about;
    @ManyToOne Person author;
    @ManyToOne Passport proof;
    @ManyToMany Set<Person> readers = new HashSet<>();
  }

  @Test
  void aToOneIsRefusedBeforeAndAfterTheIdIsTaken() {
    Person ann = new Person();
    save(ann);
    SmartId letter = onceWith(first -> first.author = ann);
    maintenance().erase(ANN);
    assertRefused(letter, "'author' refers to person@ann, which has been erased. Copy");

    save(new Person());
    assertRefused(letter, "'author' refers to person@ann, which has been erased, and");
  }

  @Test
  void theChildOfAnErasedParentIsRefused() {
    Passport passport = new Passport();
    save(new Person(), passport);
    SmartId letter = onceWith(first -> first.proof = passport);
    maintenance().erase(ANN);
    save(new Person(), new Passport());

    assertRefused(letter, "'proof' refers to passport@person@ann, which has been erased, and");
  }

  @Test
  void anIdFieldIsRefused() {
    save(new Person());
    SmartId letter = onceWith(first -> first.about = ANN);
    maintenance().erase(ANN);
    save(new Person());

    assertRefused(letter, "'about' refers to person@ann, which has been erased, and");
  }

  @Test
  void aMemberIsRefusedOnlyIfAnotherWouldTakeItsPlace() {
    Person ann = new Person();
    save(ann);
    SmartId letter = onceWith(first -> first.readers.add(ann));
    maintenance().erase(ANN);
    save(new Person());
    assertRefused(letter, "'readers' refers to person@ann, which has been erased, and");

    remove(ANN);
    tx(em -> assertThat(smart(em).history().revert(Letter.class, letter, 1).readers).isEmpty());
  }

  @Test
  void aVersionThatMeantTheNewEntityIsReverted() {
    save(new Person());
    maintenance().erase(ANN);
    Person other = new Person();
    save(other);
    SmartId letter =
        onceWith(
            first -> {
              first.author = other;
              first.about = ANN;
              first.readers.add(other);
            });

    tx(
        em -> {
          Letter reverted = smart(em).history().revert(Letter.class, letter, 1);
          assertThat(reverted.about).isEqualTo(ANN);
          assertThat(reverted.readers).containsExactly(reverted.author);
        });
  }

  /** A letter whose first version has some references, and whose second has none. */
  private SmartId onceWith(Consumer<Letter> references) {
    Letter first = new Letter();
    references.accept(first);
    SmartId id = save(first);
    edit(
        Letter.class,
        id,
        letter -> {
          letter.text = "second";
          letter.about = null;
          letter.author = null;
          letter.proof = null;
          letter.readers.clear();
        });
    return id;
  }

  private void assertRefused(SmartId letter, String culprit) {
    tx(
        em -> {
          assertThatThrownBy(() -> smart(em).history().revert(Letter.class, letter, 1))
              .isInstanceOf(SmartIdException.class)
              .hasMessageContainingAll(culprit, "history().at(..)");
          assertThat(find(em, Letter.class, letter).text).isEqualTo("second");
        });
    assertThat(numbers(letter)).containsExactly(1L, 2L);
  }
}
