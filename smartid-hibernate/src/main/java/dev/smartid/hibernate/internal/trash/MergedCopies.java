package dev.smartid.hibernate.internal.trash;

import dev.smartid.hibernate.internal.model.InstanceMarks;
import java.util.Collection;
import java.util.stream.IntStream;
import org.hibernate.Hibernate;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.CascadingActions;
import org.hibernate.event.spi.EventSource;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Tells the copy of an entity that has been trashed since from a new entity under the same id. */
public final class MergedCopies {
  private MergedCopies() {}

  /**
   * Whether an instance shows that it came from the database.
   *
   * @param graph the other instances of the merge so far
   */
  public static boolean isOne(EventSource session, Object entity, Collection<Object> graph) {
    return !InstanceMarks.isKnownLive(entity)
        || Boolean.FALSE.equals(
            session.getEntityPersister(null, entity).isTransient(entity, session))
        || graph.stream().anyMatch(owner -> wasLoadedWith(session, owner, entity));
  }

  /**
   * A reference leaves no trace of having been loaded, so only one that holds its target as a child
   * is doubted.
   */
  private static boolean wasLoadedWith(EventSource session, Object owner, Object entity) {
    EntityPersister persister = session.getEntityPersister(null, owner);
    Object[] values = persister.getValues(owner);
    return IntStream.range(0, values.length)
        .anyMatch(
            i ->
                values[i] instanceof PersistentCollection<?> collection
                    ? Snapshots.elementsOf(collection).stream()
                        .anyMatch(member -> is(member, entity))
                    : is(values[i], entity)
                        && (values[i] != entity
                            || !persister.getPropertyCascadeStyles()[i].doCascade(
                                CascadingActions.REMOVE)));
  }

  private static boolean is(@Nullable Object value, Object entity) {
    return Hibernate.isInitialized(value) && Hibernate.unproxy(value) == entity;
  }
}
