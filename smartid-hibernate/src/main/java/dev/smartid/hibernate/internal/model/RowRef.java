package dev.smartid.hibernate.internal.model;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.smartid.SmartId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.hibernate.Hibernate;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * One row of a smart entity, whether it exists or not.
 *
 * @param key the value of its {@code @Id}
 */
public record RowRef(SmartType type, Object key) {
  /** The keys of some rows, by type, in the order given. */
  public static Map<SmartType, List<Object>> keysByType(java.util.Collection<RowRef> rows) {
    return rows.stream()
        .collect(
            groupingBy(
                RowRef::type, LinkedHashMap::new, Collectors.mapping(RowRef::key, toList())));
  }

  public SmartId id() {
    return type.idOf(key);
  }

  /** The instance that a session has loaded for this row, never a proxy. */
  public @Nullable Object instanceIn(SharedSessionContractImplementor session) {
    return session
        .getPersistenceContextInternal()
        .getEntity(session.generateEntityKey(key, type.persister()));
  }

  /** The session's entry for this row, if it has loaded it. */
  public @Nullable EntityEntry entryIn(SharedSessionContractImplementor session) {
    Object instance = instanceIn(session);
    return instance == null ? null : session.getPersistenceContextInternal().getEntry(instance);
  }

  /** Loads the entity as a reference would, trashed or not. */
  public @Nullable Object load(SharedSessionContractImplementor session) {
    Object entity = session.internalLoad(type.persister().getEntityName(), key, true, true);
    Hibernate.initialize(entity);
    return entity;
  }

  @Override
  public String toString() {
    return id().toString();
  }
}
