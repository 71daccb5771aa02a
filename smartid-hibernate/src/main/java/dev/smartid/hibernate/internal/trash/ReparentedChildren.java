package dev.smartid.hibernate.internal.trash;

import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import org.hibernate.Hibernate;
import org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.EmbeddableMappingType;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.jspecify.annotations.Nullable;

/**
 * Takes back the removal of children that have joined another owner. Hibernate's cascade does that
 * only if it happens to reach the new owner after the old one.
 */
final class ReparentedChildren {
  private final SharedSessionContractImplementor session;
  private final IdentityHashMap<Object, TrashAction> moved = new IdentityHashMap<>();
  private final Deque<Object> owners = new ArrayDeque<>();

  private ReparentedChildren(SharedSessionContractImplementor session) {
    this.session = session;
  }

  /** Runs when the cascades of a flush are over. */
  static void settle(SharedSessionContractImplementor session, Collection<TrashAction> removals) {
    ReparentedChildren search = new ReparentedChildren(session);
    for (TrashAction removal : removals) {
      if (!removal.isExecuted() && removal.hasMoved()) {
        search.moved.put(removal.getInstance(), removal);
      }
    }
    if (!search.moved.isEmpty()) {
      for (Map.Entry<Object, EntityEntry> managed :
          session.getPersistenceContextInternal().reentrantSafeEntityEntries()) {
        search.owners.add(managed.getKey());
      }
    }
    while (!search.owners.isEmpty()) {
      search.visit(search.owners.remove());
    }
  }

  private void visit(Object owner) {
    EntityEntry entry = session.getPersistenceContextInternal().getEntry(owner);
    if (entry == null
        || entry.getStatus().isDeletedOrGone()
        || InstanceMarks.isKnownTrashed(owner)
        || !entry.getPersister().hasCascades()) {
      return;
    }
    Object[] values = entry.getPersister().getValues(owner);
    Object[] loaded = entry.isExistsInDatabase() ? entry.getLoadedState() : null;
    for (int i = 0; i < values.length; i++) {
      visit(
          entry.getPersister().getAttributeMapping(i),
          values[i],
          loaded == null ? null : loaded[i],
          !entry.isExistsInDatabase());
    }
  }

  private void visit(
      AttributeMapping attribute, @Nullable Object now, @Nullable Object before, boolean newOwner) {
    if (now == null || now == LazyPropertyInitializer.UNFETCHED_PROPERTY) {
      return;
    }
    if (attribute instanceof EmbeddableValuedModelPart embedded) {
      EmbeddableMappingType type = embedded.getEmbeddableTypeDescriptor();
      Object[] values = type.getValues(now);
      Object[] old =
          before == null || before == LazyPropertyInitializer.UNFETCHED_PROPERTY
              ? null
              : type.getValues(before);
      for (int i = 0; i < type.getNumberOfAttributeMappings(); i++) {
        visit(type.getAttributeMapping(i), values[i], old == null ? null : old[i], newOwner);
      }
    } else if (Association.cascadesRemove(attribute)) {
      if (attribute.isPluralAttributeMapping()) {
        visitCollection(now, newOwner ? null : before);
      } else if (now != before && attribute instanceof EntityValuedModelPart) {
        adopt(now);
      }
    }
  }

  private void visitCollection(Object now, @Nullable Object before) {
    if (now instanceof PersistentCollection<?> lazy && !lazy.wasInitialized()) {
      lazy.queuedAdditionIterator().forEachRemaining(this::adopt);
      return;
    }
    Set<Object> earlier = Collections.newSetFromMap(new IdentityHashMap<>());
    if (before instanceof PersistentCollection<?> old) {
      earlier.addAll(Snapshots.elementsOf(old));
    }
    Snapshots.forEachEntry(
        now,
        (key, member) -> {
          if (!earlier.contains(member)) {
            adopt(member);
          }
        });
  }

  private void adopt(@Nullable Object child) {
    TrashAction removal =
        Hibernate.isInitialized(child) ? moved.remove(Hibernate.unproxy(child)) : null;
    if (removal != null) {
      owners.addAll(removal.cancelWithCascades()); // which may have adopted others
    }
  }
}
