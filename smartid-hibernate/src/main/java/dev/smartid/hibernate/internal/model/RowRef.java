package dev.smartid.hibernate.internal.model;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.KeyColumns;
import jakarta.persistence.EntityNotFoundException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.hibernate.EntityFilterException;
import org.hibernate.FetchNotFoundException;
import org.hibernate.Hibernate;
import org.hibernate.HibernateException;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.EntityKey;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Identifies one row of a smart entity, whether it exists or not.
 *
 * @param key the values of its key columns, in the form of {@link KeyColumns}, as the row stores
 *     them
 * @param given the values before the columns padded or rounded them, as a session may still have
 *     them. They play no part in equality.
 */
public record RowRef(SmartType type, Object key, Object given) {
  /** The keys of some rows, by type, in the order given. */
  public static Map<SmartType, List<Object>> keysByType(Collection<RowRef> rows) {
    Map<SmartType, List<Object>> keys = new LinkedHashMap<>();
    for (RowRef row : rows) {
      keys.computeIfAbsent(row.type, type -> new ArrayList<>()).add(row.key);
    }
    return keys;
  }

  public SmartId id() {
    return type.idOf(key);
  }

  /** The value for the entity's {@code @Id}. An eager to-one in it is loaded. */
  public Object identifier(SharedSessionContractImplementor session) {
    return type.keyIsId()
        ? key
        : Keys.loadedIdentifierOf(
            type.persister(), type.keyStorage().scaled(keyIn(session)), session);
  }

  /** The row's key in a session's persistence context. This loads nothing. */
  public EntityKey entityKey(SharedSessionContractImplementor session) {
    return entityKey(keyIn(session), session);
  }

  private EntityKey entityKey(Object values, SharedSessionContractImplementor session) {
    return session.generateEntityKey(
        type.keyIsId() ? values : Keys.identifierOf(type.persister(), values, session),
        type.persister());
  }

  /** Hibernate keeps an entity under the key that it was persisted or asked for with. */
  private Object keyIn(SharedSessionContractImplementor session) {
    if (!type.keyStorage().changesKeys()) {
      return key;
    }
    PersistenceContext context = session.getPersistenceContextInternal();
    return Stream.of(given, key, type.keyStorage().unpadded(key))
        .filter(values -> context.getEntityHolder(entityKey(values, session)) != null)
        .findFirst()
        .orElse(key);
  }

  /** The instance that a session has loaded for this row, never a proxy. */
  public @Nullable Object instanceIn(SharedSessionContractImplementor session) {
    PersistenceContext context = session.getPersistenceContextInternal();
    return context.getNumberOfManagedEntities() == 0 ? null : context.getEntity(entityKey(session));
  }

  /** The session's entry for this row, if it has loaded it. */
  public @Nullable EntityEntry entryIn(SharedSessionContractImplementor session) {
    Object instance = instanceIn(session);
    return instance == null ? null : session.getPersistenceContextInternal().getEntry(instance);
  }

  /** Loads the entity as a reference would, trashed or not. */
  public @Nullable Object load(SharedSessionContractImplementor session) {
    Object entity =
        session.internalLoad(type.persister().getEntityName(), identifier(session), true, true);
    Hibernate.initialize(entity);
    return entity;
  }

  /**
   * Loads the entity as {@code find} does, except that {@code find} can take a lost connection for
   * a missing row.
   */
  public @Nullable Object find(SessionImplementor session) {
    try {
      return session.byId(type.persister().getEntityName()).load(identifier(session));
    } catch (FetchNotFoundException | EntityFilterException ofAnAssociation) {
      throw ofAnAssociation;
    } catch (EntityNotFoundException behindAProxy) {
      return null;
    } catch (HibernateException e) {
      throw session.getExceptionConverter().convert(e);
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RowRef row && row.type.equals(type) && row.key.equals(key);
  }

  @Override
  public int hashCode() {
    return 31 * type.hashCode() + key.hashCode();
  }

  @Override
  public String toString() {
    return id().toString();
  }
}
