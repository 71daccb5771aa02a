package dev.smartid.hibernate.internal.trash;

import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.model.ComposedIdPart;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.LinkEnds;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartPersister;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.orm.ManagedEntities;
import dev.smartid.hibernate.internal.orm.RemoveCascade;
import dev.smartid.hibernate.internal.transactions.Flushes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.hibernate.Hibernate;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.Status;
import org.hibernate.event.spi.DeleteContext;
import org.hibernate.event.spi.DeleteEvent;
import org.hibernate.event.spi.DeleteEventListener;
import org.hibernate.event.spi.EventSource;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.proxy.HibernateProxy;
import org.hibernate.proxy.LazyInitializer;

/**
 * Removes the entities that have a trash, and leaves the others to Hibernate.
 *
 * <p>Hibernate's own listener would null foreign keys, erase collection rows, and fail the flush
 * for each live entity that still refers to the removed one. This one only cascades.
 */
public final class TrashingDeleteListener implements DeleteEventListener {
  private final DeleteEventListener standard;
  private final Supplier<TrashServices> trashing;

  public TrashingDeleteListener(DeleteEventListener standard, Supplier<TrashServices> trashing) {
    this.standard = standard;
    this.trashing = trashing;
  }

  @Override
  public void onDelete(DeleteEvent event) {
    boolean orphan = event.isOrphanRemovalBeforeUpdates();
    delete(event, DeleteContext.create(), orphan, orphan);
  }

  /** A cascade passes its context on, while each orphan comes with a new one. */
  @Override
  public void onDelete(DeleteEvent event, DeleteContext context) {
    delete(event, context, context != trashing.get().removals(event.getSession()).context, true);
  }

  private void delete(DeleteEvent event, DeleteContext context, boolean orphan, boolean cascaded) {
    EventSource session = event.getSession();
    LazyInitializer lazy = HibernateProxy.extractLazyInitializer(event.getObject());
    EntityPersister persister =
        lazy != null
            ? session.getFactory().getMappingMetamodel().getEntityDescriptor(lazy.getEntityName())
            : session.getEntityPersister(event.getEntityName(), event.getObject());
    if (!(persister instanceof SmartPersister smart)) {
      standard.onDelete(event, context);
      return;
    }
    if (cascaded && trashing.get().removals(session).spared.test(event.getObject())) {
      return;
    }
    if (!smart.declaration().hasTrash()) {
      deleteForGood(event, context);
      return;
    }
    if (trashing.get().hasDeparted(session, event.getObject())) {
      return;
    }
    PersistenceContext entries = session.getPersistenceContextInternal();
    PendingRemovals removals = trashing.get().removals(session);
    Object entity = entries.unproxyAndReassociate(event.getObject());
    if (!entries.isEntryFor(entity)) {
      boolean unsaved = ManagedEntities.isTransient(persister, entity, session);
      if (unsaved && removals.current != null) {
        // Or the flush would cascade to it from its removed owner, and insert it live.
        session.persist(entity);
      } else if (unsaved || session.getFactory().getSessionFactoryOptions().isJpaBootstrap()) {
        standard.onDelete(event, context); // ignores the one, and refuses the other
        return;
      } else {
        entity = managedCopy(session, entity);
      }
    }
    remove(session, removals, entity, context, orphan);
  }

  /** Under {@code Keep.HISTORY}, only the composed children are the library's to remove. */
  private void deleteForGood(DeleteEvent event, DeleteContext context) {
    EventSource session = event.getSession();
    Object entity = event.getObject();
    if (InstanceMarks.isKnownTrashed(entity)) {
      return; // it is from a time when its type had a trash
    }
    if (session.contains(entity)) {
      SmartModel model = trashing.get().model();
      SmartType type = model.requireType(Hibernate.getClassLazy(entity));
      Object id = session.getContextEntityIdentifier(entity);
      List<Object> children = composedChildren(session, type.persister(), id);
      if (!children.isEmpty()) {
        trashing.get().removals(session).composed.put(type.rowOf(id), children);
      }
      children.forEach(child -> session.delete(null, child, false, context));
    }
    standard.onDelete(event, context);
  }

  /** Hibernate's own API lets a detached entity be removed. */
  private Object managedCopy(EventSource session, Object detached) {
    RowRef row = trashing.get().model().rowOf(detached);
    EntityPersister persister = row.type().persister();
    Object managed = Hibernate.unproxy(row.load(session));
    if (managed == null
        || (persister.isVersioned()
            && !persister
                .getVersionType()
                .isEqual(persister.getVersion(detached), persister.getVersion(managed)))) {
      throw Refusals.stale(row, "was changed or deleted by another transaction");
    }
    return managed;
  }

  private void remove(
      EventSource session,
      PendingRemovals removals,
      Object entity,
      DeleteContext context,
      boolean orphan) {
    EntityEntry entry = session.getPersistenceContextInternal().getEntry(entity);
    if (RemovalNote.of(entry) != null
        || InstanceMarks.isTrashed(trashing.get().model(), session, entity)) {
      return;
    }
    EntityPersister persister = entry.getPersister();
    TrashAction takenBack = RemovalNote.last(entry);
    CallbackChanges changes =
        CallbackChanges.ofPreRemove(
            persister, entity, takenBack == null ? null : takenBack.changes());
    Object[] state =
        entry.getLoadedState() == null
            ? persister.getValues(entity)
            : entry.getLoadedState().clone();
    session
        .getInterceptor()
        .onRemove(
            entity,
            entry.getId(),
            state,
            persister.getPropertyNames(),
            persister.getPropertyTypes());

    TrashAction action =
        new TrashAction(
            removals,
            trashing.get().model().requireType(persister),
            orphan,
            entity,
            entry,
            state,
            changes,
            session);
    action.note();

    TrashAction outer = removals.current;
    DeleteContext outerContext = removals.context;
    removals.current = action;
    removals.context = context;
    try {
      RemoveCascade.before(session, persister, entity, context);
      for (Object child : composedChildren(session, persister, entry.getId())) {
        remove(session, removals, child, context, false);
      }
      action.enqueue();
      removals.scheduled.add(action);
      removals.waiting.add(action.type());
      RemoveCascade.after(session, persister, entity, context);
    } finally {
      removals.current = outer;
      removals.context = outerContext;
    }
    if (Flushes.depth(session) == 0) {
      action.show(Status.DELETED);
    }
  }

  private List<Object> composedChildren(EventSource session, EntityPersister parent, Object id) {
    SmartModel model = trashing.get().model();
    SmartType type = model.requireType(parent);
    if (ManagedEntities.isDelayedId(id) // without a key yet, it can have no child
        || (!model.canHaveChildren(type) && !model.canBeLinked(type, ComposedIdPart.PARENT))) {
      return List.of();
    }
    RowRef owner = type.rowOf(id);
    List<RowRef> links = linksFrom(session, owner);
    new Resolver(trashing.get(), session).load(links); // all in one query
    return Stream.concat(model.childrenOf(owner).stream(), links.stream())
        .flatMap(row -> Stream.ofNullable(row.find(session)))
        .map(Hibernate::unproxy)
        .toList();
  }

  /** Tag links have no callbacks or cascades, so the flush takes them without loading them. */
  private List<RowRef> linksFrom(EventSource session, RowRef source) {
    SmartModel model = trashing.get().model();
    List<RowRef> links = new ArrayList<>();
    for (SmartType type : model.linkTypes()) {
      if (!type.declaration().isTagLink()
          && type.declaration().takes(ComposedIdPart.PARENT, source.type().name())) {
        RowRef stored = model.asStored(session, source);
        LinkEnds.at(model, session, type, ComposedIdPart.PARENT, List.of(stored), RowLock.NONE)
            .stream()
            .filter(link -> !link.isTrashed())
            .forEach(link -> links.add(link.row()));
        trashing.get().newRows(session).linksFrom(stored).stream()
            .filter(link -> link.type() == type)
            .forEach(links::add);
      }
    }
    return links;
  }
}
