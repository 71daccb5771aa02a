package dev.smartid.hibernate.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An {@code insert ... select} may have any select that Hibernate takes. */
class BulkInsertSelectTest extends DatabaseTest {
  @SmartEntity
  @Entity(name = "Thing")
  static class Thing {
    @Id Long id = 1L;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select t.id + 10 from Thing t where t.id = :one",
        "select t.id + 10 from Thing t where not exists (select 1 from Thing u where u.id = t.id + :one)",
        "select d.n + 10 from (select t.id as n from Thing t where t.id = :one) d"
      })
  void eachRowGetsItsVersion(String select) {
    SmartId inserted = SmartId.of("thing", 11);
    for (int run = 0; run < 2; run++) { // the second takes the statement from the plan cache
      unit.wipe(database);
      save(new Thing());
      tx(
          em ->
              em.createQuery("insert into Thing (id) " + select)
                  .setParameter("one", 1L)
                  .executeUpdate());
      assertThat(versions(inserted))
          .extracting(EntityVersion::kind)
          .containsExactly(EntityVersion.Kind.CREATED);
    }
  }
}
