package dev.smartid.hibernate.internal.trash.references;

import dev.smartid.hibernate.internal.trash.Snapshots;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.hibernate.Hibernate;
import org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.CascadingActions;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.EmbeddableMappingType;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Finds the references that a session's next flush may write, without flushing or loading. */
final class UnflushedReferences {
  private final References references;
  private final SharedSessionContractImplementor session;
  private final BiConsumer<Object, Reference.Value> found;
  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Deque<Object> open = new ArrayDeque<>();

  private UnflushedReferences(
      References references,
      SharedSessionContractImplementor session,
      BiConsumer<Object, Reference.Value> found) {
    this.references = references;
    this.session = session;
    this.found = found;
  }

  /**
   * Passes each reference to a consumer with its owner, which may be an entity that the flush will
   * cascade to.
   */
  static void forEach(
      References references,
      SharedSessionContractImplementor session,
      BiConsumer<Object, Reference.Value> found) {
    UnflushedReferences search = new UnflushedReferences(references, session, found);
    for (Map.Entry<Object, EntityEntry> managed :
        session.getPersistenceContextInternal().reentrantSafeEntityEntries()) {
      search.reach(managed.getKey());
    }
    while (!search.open.isEmpty()) {
      search.visit(search.open.remove());
    }
  }

  private void reach(@Nullable Object entity) {
    if (entity != null && Hibernate.isInitialized(entity) && seen.add(Hibernate.unproxy(entity))) {
      open.add(Hibernate.unproxy(entity));
    }
  }

  private void visit(Object entity) {
    EntityEntry entry = session.getPersistenceContextInternal().getEntry(entity);
    EntityPersister persister =
        entry == null ? session.getEntityPersister(null, entity) : entry.getPersister();
    Object[] state = persister.getValues(entity);
    boolean stored = entry != null && entry.isExistsInDatabase();
    Object[] loaded = entry != null && stored ? entry.getLoadedState() : null;
    for (Reference reference : references.in(persister)) {
      if (!stored
          || (loaded != null
              && reference.positions().stream().anyMatch(i -> state[i] != loaded[i]))) {
        Object id = persister.getIdentifier(entity, session);
        Optional.ofNullable(reference.valueIn(id, state, session))
            .ifPresent(value -> found.accept(entity, value));
      }
    }
    for (int i = 0; i < state.length; i++) {
      visit(entity, persister.getAttributeMapping(i), state[i], false);
    }
  }

  private void visit(Object owner, ModelPart part, @Nullable Object value, boolean cascaded) {
    if (value == null || value == LazyPropertyInitializer.UNFETCHED_PROPERTY) {
      return;
    }
    if (part instanceof EmbeddableValuedModelPart embedded) {
      EmbeddableMappingType type = embedded.getEmbeddableTypeDescriptor();
      Object[] values = type.getValues(value);
      for (int i = 0; i < type.getNumberOfAttributeMappings(); i++) {
        visit(owner, type.getAttributeMapping(i), values[i], false);
      }
    } else if (part instanceof PluralAttributeMapping plural) {
      visitCollection(owner, plural, value);
    } else if (part instanceof EntityValuedModelPart && (cascaded || cascadesPersist(part))) {
      reach(value);
    }
  }

  private void visitCollection(Object owner, PluralAttributeMapping plural, Object contents) {
    Consumer<@Nullable Object> elements =
        element -> visit(owner, plural.getElementDescriptor(), element, cascadesPersist(plural));
    if (contents instanceof PersistentCollection<?> lazy && !lazy.wasInitialized()) {
      lazy.queuedAdditionIterator().forEachRemaining(elements);
      return;
    }
    references
        .valuesIn(plural.getCollectionDescriptor(), contents, session)
        .forEach(value -> found.accept(owner, value));
    Snapshots.forEachEntry(contents, (index, element) -> elements.accept(element));
  }

  private static boolean cascadesPersist(ModelPart part) {
    return part instanceof AttributeMapping attribute
        && attribute.getAttributeMetadata().getCascadeStyle().doCascade(CascadingActions.PERSIST);
  }
}
