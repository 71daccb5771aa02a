package dev.smartid.hibernate.orm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.MissingSchemaException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.ActorSource;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartCounter;
import dev.smartid.hibernate.SmartUnit;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a framework gives the library, and asks of it. */
class FrameworkHooksTest extends DatabaseTest {
  private final Map<String, Long> counts = new ConcurrentHashMap<>();
  private volatile ActorSource source = () -> null;

  @Entity(name = "Pet")
  @SmartEntity
  static class Pet {
    @Id Long id;
    String name;
  }

  @Override
  protected Map<String, Object> settings() {
    ActorSource actors = () -> source.currentActor();
    SmartCounter counter =
        (measure, type, amount) -> counts.merge(measure + " " + type, amount, Long::sum);
    return Map.of("smartid.actor", actors, "smartid.counters", counter);
  }

  @BeforeEach
  void reset() {
    counts.clear();
    source = () -> null;
  }

  @Test
  void theSourceNamesTheActorUnlessTheTransactionDoes() {
    source = () -> "ann";
    SmartId id = save(pet(1));
    tx(
        em -> {
          find(em, Pet.class, id).name = "Rex";
          assertThat(smart(em).history().versions(id)).hasSize(2);
          smart(em).actor("bob");
        });
    tx(em -> em.createQuery("delete from Pet").executeUpdate());
    source = () -> null;
    restore(id);

    assertThat(versions(id))
        .extracting(EntityVersion::actor)
        .containsExactly("ann", "bob", "ann", null);
  }

  @Test
  void theSourceMayQueryInTheMiddleOfAFlush() {
    unit.sql("insert into Pet (id, name) values (1, 'Rex')");
    tx(
        em -> {
          source =
              () -> em.createQuery("select min(name) from Pet", String.class).getSingleResult();
          em.find(Pet.class, 1L).name = "Max";
        });

    assertThat(versions(SmartId.of("pet", 1)))
        .extracting(EntityVersion::actor)
        .containsExactly(null, "Rex");
  }

  @Test
  void anActorThatIsTooLongFailsTheTransaction() {
    source = () -> "a".repeat(256);

    assertThat(failure(SmartIdException.class, em -> em.persist(pet(1))))
        .hasMessageContaining("the limit is 255");
    assertThat(unit.count("Pet")).isZero();
  }

  @Test
  void onlyWhatCommitsIsCounted() {
    SmartId id = save(pet(1), pet(2), pet(3));
    tx(
        em -> {
          em.remove(em.find(Pet.class, 1L));
          smart(em).trash().restore(id);
        });
    failure(
        IllegalStateException.class,
        em -> {
          em.createQuery("delete from Pet").executeUpdate();
          throw new IllegalStateException("Roll back.");
        });
    assertThat(counts).isEqualTo(Map.of("VERSIONS pet", unit.count("smartid_history")));

    tx(em -> em.createQuery("delete from Pet where id < 3").executeUpdate());
    restore(id);
    assertThat(counts)
        .isEqualTo(
            Map.of(
                "VERSIONS pet", unit.count("smartid_history"),
                "TRASHED pet", 2L,
                "RESTORED pet", 1L));
  }

  @Test
  void aUnitTellsItsTypesAndIds() {
    SmartUnit smart = SmartUnit.of(unit.factory());

    assertThat(smart.types()).isEqualTo(Map.of("pet", Pet.class));
    assertThat(smart.idOf(Pet.class, 7L)).contains(SmartId.parse("pet@7"));
  }

  @Test
  void theSchemaCheckGivesTheStatementsThatSatisfyIt() {
    unit.sql("alter table Pet drop column smartid_version");
    SmartUnit smart = SmartUnit.of(unit.factory());

    MissingSchemaException missing = causeOf(MissingSchemaException.class, smart::checkSchema);
    assertThat(missing)
        .hasMessageFindingMatch(
            "alter table Pet add column .*smartid_version bigint .*default 0 not null");
    missing.statements().forEach(unit::sql);
    smart.checkSchema();
  }

  private static Pet pet(long id) {
    Pet pet = new Pet();
    pet.id = id;
    return pet;
  }
}
