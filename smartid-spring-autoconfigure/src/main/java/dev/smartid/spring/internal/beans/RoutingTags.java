package dev.smartid.spring.internal.beans;

import dev.smartid.SmartId;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartTag;
import dev.smartid.hibernate.TagFilter;
import dev.smartid.hibernate.TagLink;
import dev.smartid.hibernate.Tags;
import dev.smartid.spring.internal.units.ManagedUnit;
import dev.smartid.spring.internal.units.PersistenceUnits;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.IllegalTransactionStateException;

/** The {@link Tags} bean. Each persistence unit has tags of its own. */
final class RoutingTags implements Tags {
  private final PersistenceUnits units;

  RoutingTags(PersistenceUnits units) {
    this.units = units;
  }

  @Override
  public TagLink add(SmartId entity, String name) {
    return units.ownerOf(entity).write(session -> session.tags().add(entity, name));
  }

  @Override
  public TagLink add(SmartId entity, String name, Map<String, ?> data) {
    return units.ownerOf(entity).write(session -> session.tags().add(entity, name, data));
  }

  @Override
  public void remove(SmartId entity, String name) {
    units
        .ownerOf(entity)
        .<@Nullable Void>write(
            session -> {
              session.tags().remove(entity, name);
              return null;
            });
  }

  @Override
  public List<TagLink> set(SmartId entity, Collection<String> names) {
    return units.ownerOf(entity).write(session -> session.tags().set(entity, names));
  }

  @Override
  public List<TagLink> set(SmartId entity, Map<String, ? extends Map<String, ?>> dataByName) {
    return units.ownerOf(entity).write(session -> session.tags().set(entity, dataByName));
  }

  @Override
  public List<TagLink> of(SmartId entity) {
    return units.ownerOf(entity).read(session -> session.tags().of(entity));
  }

  @Override
  public List<TagLink> of(SmartId entity, Paging paging) {
    return units.ownerOf(entity).read(session -> session.tags().of(entity, paging));
  }

  @Override
  public Map<SmartId, List<TagLink>> ofAll(Collection<SmartId> entities) {
    return CrossUnitReads.byId(units, entities, (session, ids) -> session.tags().ofAll(ids));
  }

  @Override
  public List<SmartId> taggedWith(String name) {
    return currentUnit("taggedWith").read(session -> session.tags().taggedWith(name));
  }

  @Override
  public List<SmartId> taggedWith(String name, Paging paging) {
    return currentUnit("taggedWith").read(session -> session.tags().taggedWith(name, paging));
  }

  @Override
  public List<SmartId> taggedWith(TagFilter filter, Paging paging) {
    return currentUnit("taggedWith").read(session -> session.tags().taggedWith(filter, paging));
  }

  @Override
  public <T> List<T> find(Class<T> type, TagFilter filter, Paging paging) {
    return units.ownerOf(type).read(session -> session.tags().find(type, filter, paging));
  }

  @Override
  public SmartTag define(String name) {
    return currentUnit("define").write(session -> session.tags().define(name));
  }

  @Override
  public Optional<SmartTag> tag(String name) {
    return currentUnit("tag").read(session -> session.tags().tag(name));
  }

  @Override
  public List<SmartTag> all() {
    return currentUnit("all").read(session -> session.tags().all());
  }

  @Override
  public List<SmartTag> all(Paging paging) {
    return currentUnit("all").read(session -> session.tags().all(paging));
  }

  /** The persistence unit for a call that names no entity. A guess would give a partial answer. */
  private ManagedUnit currentUnit(String method) {
    List<ManagedUnit> withTags =
        PersistenceUnits.prefer(
            units.withSmartEntities(), unit -> unit.types().containsValue(TagLink.class));
    List<ManagedUnit> candidates = PersistenceUnits.prefer(withTags, ManagedUnit::isInTransaction);
    if (candidates.size() > 1) {
      throw new IllegalTransactionStateException(
          "%s(..) could mean any of the persistence units %s. Call it inside a transaction of one of them."
              .formatted(method, candidates));
    }
    return candidates.get(0);
  }
}
