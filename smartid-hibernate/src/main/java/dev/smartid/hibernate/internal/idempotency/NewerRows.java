package dev.smartid.hibernate.internal.idempotency;

import dev.smartid.hibernate.Trash;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.orm.LockingReads;
import jakarta.persistence.EntityGraph;
import jakarta.persistence.EntityManager;
import jakarta.persistence.FlushModeType;
import jakarta.persistence.LockModeType;
import jakarta.persistence.Subgraph;
import jakarta.persistence.TypedQuery;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.Hibernate;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.EntityAssociationMapping;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.hibernate.metamodel.mapping.ForeignKeyDescriptor;
import org.hibernate.metamodel.mapping.ManagedMappingType;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Loads an entity that another transaction has just committed.
 *
 * <p>On InnoDB only a locking read sees past the snapshot. A collection or a lazy reference that
 * loaded later would come out empty or fail, so these are read at once too. Whatever the snapshot
 * has is read from there, without a lock.
 */
public final class NewerRows {
  private final SmartModel model;
  private final Trash trash;
  private final SessionImplementor session;

  private final Set<Object> completed = Collections.newSetFromMap(new IdentityHashMap<>());

  public NewerRows(SmartModel model, Trash trash, SessionImplementor session) {
    this.model = model;
    this.trash = trash;
    this.session = session;
  }

  /**
   * The entity, trashed or not. The caller has reason to believe that its row exists. Any lock on
   * it is exclusive, as two callers with shared locks would deadlock if they went on to change it.
   */
  @Nullable Object load(RowRef row) {
    EntityPersister type = row.type().persister();
    Object id = row.identifier(session);
    Object seen = loadFromSnapshot(type, id);
    if (seen != null || !model.database().readsLagBehindWrites()) {
      return seen;
    }
    return model
        .database()
        .<@Nullable Object>withoutSnapshotCheck(
            session, () -> loadLocking(type, id, LockModeType.PESSIMISTIC_WRITE));
  }

  private @Nullable Object loadFromSnapshot(EntityPersister type, Object id) {
    Object seen = session.internalLoad(type.getEntityName(), id, true, true);
    Hibernate.initialize(seen);
    return seen;
  }

  private @Nullable Object loadLocking(EntityPersister type, Object id, LockModeType lock) {
    EntityGraph<?> graph = session.createEntityGraph(type.getMappedClass());
    type.forEachAttributeMapping(
        attribute -> {
          if (attribute instanceof EntityAssociationMapping toOne
              && toOne.getSideNature() == ForeignKeyDescriptor.Nature.TARGET) {
            graph.addAttributeNodes(attribute.getAttributeName()); // these cannot wait
          }
        });
    Object entity =
        trash.<@Nullable Object>include(
            () -> LockingReads.find(session, type.getMappedClass(), id, lock, graph));
    if (entity != null) {
      complete(Hibernate.unproxy(entity));
    }
    return entity;
  }

  /** Loads the lazy collections and references of an entity as they are now. */
  public void complete(Object entity) {
    if (completed.add(entity)) {
      complete(entity, session.getEntityPersister(null, entity), entity, List.of());
    }
  }

  private void complete(Object entity, ManagedMappingType type, Object holder, List<String> path) {
    type.forEachAttributeMapping(
        attribute -> {
          List<String> own =
              Stream.concat(path.stream(), Stream.of(attribute.getAttributeName())).toList();
          Object value = attribute.getValue(holder);
          if (value == null) {
            return;
          }
          if (attribute instanceof PluralAttributeMapping plural) {
            fetch(entity, own);
            if (plural.getElementDescriptor() instanceof EntityValuedModelPart) {
              Object members = attribute.getValue(holder);
              (members instanceof Map<?, ?> map ? map.values() : (Collection<?>) members)
                  .stream().filter(Objects::nonNull).toList().forEach(this::follow);
            }
          } else if (attribute instanceof EmbeddableValuedModelPart embedded) {
            complete(entity, embedded.getEmbeddableTypeDescriptor(), value, own);
          } else if (attribute instanceof EntityAssociationMapping) {
            follow(value);
          }
        });
  }

  private void follow(Object other) {
    EntityPersister type =
        model.factory().getMappingMetamodel().getEntityDescriptor(Hibernate.getClassLazy(other));
    Object id = model.factory().getPersistenceUnitUtil().getIdentifier(other);
    if (!Hibernate.isInitialized(other)) {
      if (loadFromSnapshot(type, id) == null) {
        loadLocking(type, id, LockModeType.PESSIMISTIC_READ);
      }
    } else if (!completed.contains(Hibernate.unproxy(other))
        && type.getDatabaseSnapshot(id, session) == null) {
      complete(Hibernate.unproxy(other));
    }
  }

  private void fetch(Object entity, List<String> path) {
    EntityGraph<?> graph = session.createEntityGraph(entity.getClass());
    if (path.size() == 1) {
      graph.addAttributeNodes(path.get(0));
    } else {
      Subgraph<?> inner = graph.addSubgraph(path.get(0));
      for (String name : path.subList(1, path.size() - 1)) {
        inner = inner.addSubgraph(name);
      }
      inner.addAttributeNodes(path.get(path.size() - 1));
    }
    String name = session.getEntityPersister(null, entity).getEntityName();
    TypedQuery<Object> query =
        ((EntityManager) session)
            .createQuery("from " + name + " e where e = :entity", Object.class)
            .setParameter("entity", entity)
            .setFlushMode(FlushModeType.COMMIT);
    trash.include(() -> LockingReads.list(query, LockModeType.PESSIMISTIC_READ, graph));
  }
}
