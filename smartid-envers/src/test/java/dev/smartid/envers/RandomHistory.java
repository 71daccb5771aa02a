package dev.smartid.envers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Version;
import java.lang.reflect.Field;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hibernate.Hibernate;
import org.hibernate.envers.AuditReader;
import org.hibernate.envers.AuditReaderFactory;
import org.junit.jupiter.api.Test;

/**
 * Envers and the library both record a random history. The library's is then thrown away and
 * imported, and must agree with Envers' answers, and with what the library had written itself.
 */
abstract class RandomHistory extends DatabaseTest {
  private static final int REVISIONS = 45;

  private final Map<RandomShop.Slot, SmartId> ids = new LinkedHashMap<>();

  @Override
  protected List<Class<?>> entities() {
    return Stream.concat(entitiesIn(Shop.class).stream(), Stream.of(Revision.class)).toList();
  }

  /** The customer's versioned fields that Envers does not record. */
  List<String> unaudited() {
    return List.of("mood");
  }

  @Test
  void everyEntityAtEveryRevisionIsAsEnversHasIt() {
    write(Long.getLong("smartid.test.seed", 14));
    EnversImport envers =
        EnversImport.of(unit.factory()).withActorFrom("username").withReasonFrom("remark");
    Map<SmartId, List<EntityVersion>> own = histories();
    assertThat(envers.run().versions()).as("added to what both have recorded").isZero();
    assertThat(histories()).isEqualTo(own);

    unit.sql("delete from smartid_history");
    unit.sql("delete from smartid_history_parts");
    EnversImportReport report = envers.run();

    assertThat(report.missingFields())
        .isEqualTo(unaudited().stream().map(field -> "customer." + field).toList());
    assertThat(unit.count("smartid_history_parts where field_path = 'labels'")).isPositive();
    assertThat(unit.count("smartid_history_parts where field_path = 'biography'")).isPositive();
    assertThat(unit.count("smartid_history where state like '%hunter%'")).isZero();
    Map<SmartId, List<EntityVersion>> imported = histories();
    own.forEach(
        (id, versions) ->
            assertThat(stories(imported.get(id))).as("%s", id).isEqualTo(stories(versions)));
    assertThat(imported.values().stream().flatMap(List::stream).filter(each -> each.number() > 1))
        .as("a key that is used again")
        .anyMatch(version -> version.kind() == EntityVersion.Kind.CREATED);
    tx(this::compareWithEnvers);
    assertThat(envers.run().versions()).as("added by a second run").isZero();
    assertThat(histories()).isEqualTo(imported);
  }

  private void write(long seed) {
    RandomShop shop = new RandomShop(seed);
    tx(
        em -> {
          Shop.Country country = new Shop.Country();
          country.id = "NL";
          em.persist(country);
        });
    ids.clear();
    for (int i = 0; i < REVISIONS; i++) {
      String user = "user" + i % 4;
      String reason = "step " + i;
      clock.advance(Duration.ofSeconds(1));
      tx(
          em -> {
            Revision.sign(em, clock.instant(), user).remark = reason;
            smart(em).actor(user);
            smart(em).reason(reason);
            shop.change(em);
            for (RandomShop.Slot slot : RandomShop.SLOTS) {
              Optional.ofNullable(em.find(slot.type(), slot.key()))
                  .ifPresent(entity -> ids.put(slot, smart(em).idOf(entity)));
            }
          });
    }
    assertThat(ids).hasSameSizeAs(RandomShop.SLOTS);
  }

  private Map<SmartId, List<EntityVersion>> histories() {
    return ids.values().stream().collect(Collectors.toMap(id -> id, this::versions));
  }

  /** Who did what, in the fields that Envers audits. */
  private List<String> stories(List<EntityVersion> versions) {
    List<String> stories = new ArrayList<>();
    String leftOut =
        "\"(revised|%s)\":(null|\\d+|\\[.*?]|\".*?\"),".formatted(String.join("|", unaudited()));
    String last = "";
    for (EntityVersion version : versions) {
      String state = version.status() + version.json().replaceAll(leftOut, "");
      if (!state.equals(last)) {
        stories.add(
            String.join(" ", version.actor(), version.reason(), "" + version.kind(), state));
      }
      last = state;
    }
    return stories;
  }

  private void compareWithEnvers(EntityManager em) {
    AuditReader reader = AuditReaderFactory.get(em);
    History history = smart(em).history();
    for (Revision revision :
        em.createQuery("from Revision order by id", Revision.class).getResultList()) {
      Instant time = Instant.ofEpochMilli(revision.millis);
      ids.forEach(
          (slot, id) ->
              assertThat(describe(history.asOf(slot.type(), id, time).orElse(null)))
                  .as("%s at revision %d", id, revision.id)
                  .isEqualTo(describe(reader.find(slot.type(), slot.key(), revision.id))));
      List<EntityVersion> change =
          history.find(VersionQuery.all().between(time, time.plusMillis(1)), Paging.oldest(100));
      assertThat(change)
          .allSatisfy(
              version ->
                  assertThat(List.of(version.change(), version.actor(), version.reason()))
                      .containsExactly(change.get(0).change(), revision.username, revision.remark));
    }
  }

  /** The audited fields of an entity or embeddable. */
  private Object describe(Object proxy) {
    if (proxy == null) {
      return "none";
    }
    Object instance = Hibernate.unproxy(proxy);
    Map<String, Object> fields = new TreeMap<>(Map.of("class", instance.getClass().getName()));
    for (Class<?> type = instance.getClass(); type != Object.class; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!unaudited().contains(field.getName())
            && Stream.of(NotVersioned.class, Version.class).noneMatch(field::isAnnotationPresent)) {
          fields.put(field.getName(), comparable(valueOf(field, instance)));
        }
      }
    }
    return fields;
  }

  private Object comparable(Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(this::comparable).toList();
    }
    if (value instanceof Set<?> set) {
      return set.stream().map(this::comparable).map(String::valueOf).sorted().toList();
    }
    if (value instanceof Map<?, ?> map) {
      return new HashMap<>(map);
    }
    if (value == null) {
      return "none";
    }
    Class<?> type = Hibernate.getClass(value);
    if (type.isAnnotationPresent(Entity.class)) {
      return describeKey(Hibernate.unproxy(value));
    }
    return type.isAnnotationPresent(Embeddable.class) ? describe(value) : value;
  }

  private static Object describeKey(Object entity) {
    Class<?> root = entity.getClass();
    while (root.getSuperclass() != Object.class) {
      root = root.getSuperclass();
    }
    try {
      return Map.of(entity.getClass().getName(), valueOf(root.getDeclaredField("id"), entity));
    } catch (NoSuchFieldException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Object valueOf(Field field, Object instance) {
    try {
      return field.get(instance);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
