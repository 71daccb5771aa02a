package dev.smartid.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.SmartSession;
import jakarta.persistence.EntityManager;
import jakarta.persistence.metamodel.EntityType;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.hibernate.Hibernate;

/**
 * Checks that the history alone gives each entity back as its rows have it. It repeats every last
 * version under a far later time, so that an entity manager of the past reads no row of today.
 */
final class PastInvariant {
  private static final int ROWS_PER_TYPE = 50;
  private static final Instant ASKED = Instant.parse("2200-01-01T00:00:00Z");

  private PastInvariant() {}

  static void check(Unit unit) {
    Map<String, Object> today = unit.call(PastInvariant::describeAll);
    unit.sql(
        """
        insert into smartid_history (entity_id, tenant, version_number, entity_type, changed_at, action, state)
        select entity_id, tenant, max(version_number) + 1, entity_type, timestamp '2300-01-01 00:00:00', 3, '{}'
        from smartid_history where action > 0 group by entity_id, tenant, entity_type""");
    try (EntityManager em = unit.factory().createEntityManager();
        EntityManager past = SmartSession.of(em).history().open(ASKED)) {
      assertThat(describeAll(past)).as("the entities as the history has them").isEqualTo(today);
    }
  }

  private static Map<String, Object> describeAll(EntityManager em) {
    Map<String, Object> entities = new TreeMap<>();
    HistoryInvariant describer = new HistoryInvariant(em, Map.of());
    for (EntityType<?> type : em.getMetamodel().getEntities()) {
      if (type.getJavaType().isAnnotationPresent(SmartEntity.class)) {
        List<?> rows =
            em.createQuery("from " + type.getName(), type.getJavaType())
                .setMaxResults(ROWS_PER_TYPE + 1)
                .getResultList();
        if (rows.size() <= ROWS_PER_TYPE) {
          for (Object row : rows) {
            entities.put(
                SmartSession.of(em).idOf(row).toString(),
                describer.describeWithAssociations(Hibernate.unproxy(row)));
          }
        }
      }
    }
    return entities;
  }
}
