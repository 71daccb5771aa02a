package dev.smartid.hibernate.internal.idempotency;

import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.Hibernate;
import org.hibernate.TransientObjectException;
import org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.CascadingActions;
import org.hibernate.engine.spi.CollectionEntry;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.EmbeddableMappingType;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Tells what a flush would write, without its cascades and callbacks. A field that has changed to a
 * value which is stored alike is marked as clean on the way.
 */
public final class DirtyCheck {
  private final SessionImplementor session;
  private final Set<Object> visited = Collections.newSetFromMap(new IdentityHashMap<>());

  private DirtyCheck(SessionImplementor session) {
    this.session = session;
  }

  /** Whether a managed entity, or one that it cascades to, needs a write. */
  public static boolean needsWrite(SessionImplementor session, Object entity) {
    return new DirtyCheck(session).isDirty(Hibernate.unproxy(entity));
  }

  private boolean isDirty(Object entity) {
    EntityEntry entry = session.getPersistenceContextInternal().getEntry(entity);
    if (entry == null || !entry.isExistsInDatabase()) {
      return true;
    }
    if (!visited.add(entity) || entry.getLoadedState() == null) {
      return false;
    }
    EntityPersister persister = entry.getPersister();
    Object[] values = persister.getValues(entity);
    boolean dirty = false;
    try {
      int[] changed = persister.findDirty(values, entry.getLoadedState(), entity, session);
      for (int position : changed == null ? new int[0] : changed) {
        dirty |= !CleanFields.of(session).markIfAlike(entity, entry, position, values[position]);
      }
    } catch (TransientObjectException e) {
      dirty = true; // Hibernate 6.6 cannot compare a reference that has yet to be cascaded to
    }
    for (int i = 0; i < values.length; i++) {
      AttributeMapping attribute = persister.getAttributeMapping(i);
      dirty |= hasDirtyCollection(attribute, values[i], entry.getLoadedState()[i]);
      if (persister.getPropertyCascadeStyles()[i].doCascade(CascadingActions.PERSIST)) {
        for (Object member : cascadesOf(attribute, values[i]).toList()) {
          dirty |= isDirty(member);
        }
      }
    }
    return dirty;
  }

  private boolean hasDirtyCollection(
      AttributeMapping attribute, @Nullable Object value, @Nullable Object loaded) {
    if (attribute instanceof EmbeddableValuedModelPart embedded) {
      EmbeddableMappingType type = embedded.getEmbeddableTypeDescriptor();
      return IntStream.range(0, type.getNumberOfAttributeMappings())
          .mapToObj(type::getAttributeMapping)
          .anyMatch(part -> hasDirtyCollection(part, partOf(value, part), partOf(loaded, part)));
    }
    if (!(attribute instanceof PluralAttributeMapping plural)
        || value == LazyPropertyInitializer.UNFETCHED_PROPERTY) {
      return false;
    }
    if (!(value instanceof PersistentCollection<?> own)) {
      return value != null || loaded != null;
    }
    CollectionEntry entry = session.getPersistenceContextInternal().getCollectionEntry(own);
    return entry == null
        || entry.getLoadedPersister() == null // it has been wrapped, but not stored
        || own.isDirty()
        || (own.wasInitialized() && !own.equalsSnapshot(plural.getCollectionDescriptor()));
  }

  private static @Nullable Object partOf(@Nullable Object embeddable, AttributeMapping part) {
    return embeddable == null || embeddable == LazyPropertyInitializer.UNFETCHED_PROPERTY
        ? null
        : part.getValue(embeddable);
  }

  private static Stream<Object> cascadesOf(AttributeMapping attribute, @Nullable Object value) {
    ModelPart part =
        attribute instanceof PluralAttributeMapping plural
            ? plural.getElementDescriptor()
            : attribute;
    if (value == null
        || value == LazyPropertyInitializer.UNFETCHED_PROPERTY
        || !Hibernate.isInitialized(value)
        || !(part instanceof EntityValuedModelPart)) {
      return Stream.empty();
    }
    Collection<?> members =
        value instanceof Map<?, ?> map
            ? map.values()
            : value instanceof Collection<?> all ? all : List.of(value);
    return members.stream()
        .filter(member -> member != null && Hibernate.isInitialized(member))
        .map(Hibernate::unproxy);
  }
}
