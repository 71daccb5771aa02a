package dev.smartid.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.CollectionTable;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.OptimisticLockException;
import java.util.ArrayList;
import java.util.List;
import org.hibernate.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * An edit that began before a redaction cannot write the data back, even without a
 * {@code @Version}.
 */
class RedactionRaceTest extends DatabaseTest {
  private static final SmartId ID = SmartId.of("guest", 1);

  @SmartEntity
  @Entity(name = "Guest")
  static class Guest {
    @Id Long id = 1L;
    String phone = "555";
    String city = "Oslo";
    @NotVersioned String remark = "private";

    @ElementCollection
    @CollectionTable(name = "guest_alias")
    @Column(name = "alias")
    List<String> aliases = new ArrayList<>(List.of("Nan"));
  }

  enum Load {
    FIND,
    NATIVE_QUERY;

    Guest from(EntityManager em) {
      return this == FIND
          ? em.find(Guest.class, 1L)
          : (Guest) em.createNativeQuery("select * from Guest", Guest.class).getSingleResult();
    }
  }

  @Test
  void anEditFailsTooInASessionThatSharesAnothersConnection() {
    save(new Guest());

    OptimisticLockException lost =
        failure(
            OptimisticLockException.class,
            em -> {
              smart(em).actor("ann");
              try (Session child =
                  em.unwrap(Session.class).sessionWithOptions().connection().openSession()) {
                child.find(Guest.class, 1L).city = "Rome";
                SmartMaintenance.of(unit.factory()).redact(ID, "phone");
                child.flush();
              }
            });

    assertThat(lost).hasMessageContaining("guest@1 was redacted");
  }

  @ParameterizedTest
  @EnumSource
  void theEditFailsAsALostRaceAndItsRetryCommits(Load load) {
    save(new Guest());
    for (String field : List.of("phone", "remark")) {
      OptimisticLockException lost =
          failure(
              OptimisticLockException.class,
              em -> {
                load.from(em).city = "Rome";
                SmartMaintenance.of(unit.factory()).redact(ID, field);
              });
      assertThat(lost).hasMessageContaining("guest@1 was redacted");
    }
    tx(
        em -> {
          Guest guest = load.from(em);
          guest.city = "Bern";
          em.flush();
          smart(em).history().versions(ID);
          guest.city = "Rome";
        });

    assertThat(unit.count("Guest where city = 'Rome' and phone is null and remark is null"))
        .isEqualTo(1);
    assertThat(versions(ID)).noneMatch(version -> version.json().contains("555"));
  }

  @Test
  void aListThatHibernateRewritesDoesNotComeBack() {
    save(new Guest());
    failure(
        OptimisticLockException.class,
        em -> {
          em.find(Guest.class, 1L).aliases.add("Annie");
          SmartMaintenance.of(unit.factory()).redact(ID, "aliases");
        });
    assertThat(unit.count("guest_alias")).isZero();
  }

  @Test
  void racingEditsAfterARedactionCommitAsEver() {
    save(new Guest());
    SmartMaintenance.of(unit.factory()).redact(ID, "phone");
    tx(
        em -> {
          em.find(Guest.class, 1L).city = "Rome";
          edit(Guest.class, ID, theirs -> theirs.city = "Bern");
        });
    assertThat(unit.sql("select city from Guest")).containsExactly("Rome");
  }

  @Test
  void aValueThatSqlHasWrittenIsNotKeptAsABaseline() {
    save(new Guest());
    unit.sql("update Guest set phone = '777'");
    SmartMaintenance.of(unit.factory()).redact(ID, "phone");
    assertThat(versions(ID))
        .isNotEmpty()
        .allMatch(version -> version.json().contains("\"phone\":null"));
  }
}
