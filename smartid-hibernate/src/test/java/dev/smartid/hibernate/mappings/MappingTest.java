package dev.smartid.hibernate.mappings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.Keep;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Change;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.MappedSuperclass;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.hibernate.Hibernate;

/** What the tests of unusual mappings share. */
abstract class MappingTest extends DatabaseTest {

  @MappedSuperclass
  abstract static class Keyed {
    @Id Long id;
  }

  static <T extends Keyed> T with(long id, T entity, Consumer<T> state) {
    entity.id = id;
    state.accept(entity);
    return entity;
  }

  static <T extends Keyed> T with(long id, T entity) {
    return with(id, entity, unchanged -> {});
  }

  @Override
  protected Map<String, Object> settings() {
    return entities().stream()
        .filter(
            entity ->
                entity.getDeclaredAnnotation(SmartEntity.class) != null
                    && entity.getAnnotation(SmartEntity.class).keep() != Keep.HISTORY)
        .map(entity -> entity.getAnnotation(Entity.class).name())
        .collect(
            Collectors.toMap(
                name ->
                    "smartid.retain."
                        + Character.toLowerCase(name.charAt(0))
                        + name.substring(1)
                        + ".trashed",
                name -> "P1D"));
  }

  <T> Object at(Class<T> type, SmartId id, long number, Function<T, ?> read) {
    return get(em -> read.apply(smart(em).history().at(type, id, number).orElseThrow()));
  }

  <T> Object now(Class<T> type, SmartId id, Function<T, ?> read) {
    return get(em -> read.apply(find(em, type, id)));
  }

  <T> List<Object> listNow(Class<T> type, SmartId id, Function<T, List<?>> read) {
    return get(em -> List.copyOf(read.apply(find(em, type, id))));
  }

  List<Change> diff(SmartId id, long from, long to) {
    return get(em -> smart(em).history().diff(id, from, to));
  }

  void revert(SmartId id, long number) {
    tx(em -> smart(em).history().revert(Object.class, id, number));
  }

  void execute(String hql) {
    tx(em -> em.createQuery(hql).executeUpdate());
  }

  SmartMaintenance maintenance() {
    return SmartMaintenance.of(unit.factory());
  }

  void purge() {
    clock.advance(Duration.ofDays(2));
    maintenance().purge();
  }

  /** Checks that an entity has so many versions, and that none was found rather than written. */
  void assertOwnVersions(SmartId id, int count) {
    assertThat(versions(id))
        .hasSize(count)
        .noneMatch(version -> version.kind() == EntityVersion.Kind.BASELINE);
  }

  static List<Long> idsOf(Collection<? extends Keyed> entities) {
    return entities.stream().map(entity -> ((Keyed) Hibernate.unproxy(entity)).id).toList();
  }

  @Override
  protected boolean checksThePast() {
    return true;
  }
}
