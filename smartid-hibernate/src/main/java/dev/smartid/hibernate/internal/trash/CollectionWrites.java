package dev.smartid.hibernate.internal.trash;

import dev.smartid.SmartIdException;
import dev.smartid.TrashedException;
import dev.smartid.hibernate.internal.compat.Decorators;
import dev.smartid.hibernate.internal.history.CollectionJournal;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.sql.Jdbc;
import dev.smartid.hibernate.internal.sql.SqlColumn;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.hibernate.Hibernate;
import org.hibernate.StatelessSession;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.EntityKey;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.collection.AbstractCollectionPersister;
import org.jspecify.annotations.Nullable;

/**
 * Stands before Hibernate's writes to one collection. It tells the history of them, refuses them
 * for a trashed owner, and spares the links of trashed members, which the collection does not show.
 */
public final class CollectionWrites {
  private final Trashing trashing;
  private final SmartModel model;
  private final CollectionJournal journal;
  private final AbstractCollectionPersister persister;
  private final @Nullable SmartType ownerType;
  private final @Nullable Association association;

  public CollectionWrites(Trashing trashing, AbstractCollectionPersister persister) {
    this.trashing = trashing;
    this.model = trashing.model();
    this.journal = new CollectionJournal(trashing.versions());
    this.persister = persister;
    this.ownerType = model.typeOf(persister.getOwnerEntityPersister());
    this.association = model.associationOf(persister.getAttributeMapping());
  }

  /** Takes everything out of the collection, but for trashed members. */
  public void remove(SharedSessionContractImplementor session, Object key, Runnable standard) {
    if (persister.isInverse() || !admit(session, key)) {
      return;
    }
    if (association == null) {
      standard.run();
      return;
    }
    List<RowRef> live = new ArrayList<>();
    List<RowRef> trashed = new ArrayList<>();
    association
        .targetsOf(session, key)
        .forEach(
            (member, marked) ->
                (marked || InstanceMarks.isKnownTrashed(member.instanceIn(session))
                        ? trashed
                        : live)
                    .add(member));
    if (trashed.isEmpty() || isOwnerBeingDeleted(session, key)) {
      live.addAll(trashed);
      journal.relinking(session, association, live, false);
      standard.run();
      return;
    }
    if (session instanceof StatelessSession) {
      throw new SmartIdException(
          "A StatelessSession cannot write %s, which holds the trashed %s. Use an EntityManager."
              .formatted(association.name(), trashed.get(0)));
    }
    trashed.stream()
        .map(member -> member.instanceIn(session))
        .filter(Objects::nonNull)
        .forEach(member -> InstanceMarks.set(member, true));
    trashed.forEach(
        member ->
            trashing.removals(session).released.add(new Removals.Link(association, key, member)));
    journal.relinking(session, association, live, false);
    unlink(session, association, key, live);
  }

  /** Takes out the elements that the application has taken out, but for trashed members. */
  public void deleteRows(
      SharedSessionContractImplementor session,
      Object key,
      PersistentCollection<?> collection,
      Consumer<PersistentCollection<?>> standard) {
    if (!persister.isInverse() && !admit(session, key)) {
      return;
    }
    if (persister.isInverse() || association == null) {
      standard.accept(collection);
      return;
    }
    List<Object> gone = new ArrayList<>();
    collection.getDeletes(persister, true).forEachRemaining(gone::add);
    gone.stream()
        .filter(InstanceMarks::isKnownTrashed)
        .forEach(
            member ->
                trashing
                    .removals(session)
                    .released
                    .add(new Removals.Link(association, key, model.rowOf(member))));
    gone.removeIf(InstanceMarks::isKnownTrashed);
    journal.relinking(session, association, gone.stream().map(model::rowOf).toList(), false);
    standard.accept(
        Decorators.around(
            PersistentCollection.class,
            collection,
            (method, arguments, call) ->
                method.equals("getDeletes") ? gone.iterator() : call.get()));
  }

  public void updateRows(SharedSessionContractImplementor session, Object key, Runnable standard) {
    if (persister.isInverse() || admit(session, key)) {
      standard.run();
    }
  }

  /**
   * Adds elements, but for trashed members whose link has been spared.
   *
   * @param all whether every element is written, or only those that the snapshot lacks
   */
  public void insertRows(
      SharedSessionContractImplementor session,
      Object key,
      PersistentCollection<?> collection,
      boolean all,
      Consumer<PersistentCollection<?>> standard) {
    if (!persister.isInverse() && !admit(session, key)) {
      return;
    }
    if (persister.isInverse() || association == null) {
      standard.accept(collection);
      return;
    }
    List<Object> added = added(collection, all);
    journal.relinking(session, association, added.stream().map(model::rowOf).toList(), true);
    if (association.kind() == Association.Kind.JOIN_COLUMN
        || added.stream().allMatch(CollectionWrites::isKnownLive)) {
      standard.accept(collection);
      return;
    }
    added.forEach(
        member ->
            trashing
                .removals(session)
                .released
                .remove(new Removals.Link(association, key, model.rowOf(member))));
    Set<RowRef> spared = new HashSet<>();
    association
        .targetsOf(session, key)
        .forEach(
            (member, marked) -> {
              if (marked || InstanceMarks.isKnownTrashed(member.instanceIn(session))) {
                spared.add(member);
              }
            });
    standard.accept(
        Decorators.around(
            PersistentCollection.class,
            collection,
            (method, arguments, call) -> {
              if (!method.startsWith("includeIn")) {
                return call.get();
              }
              arguments[2] = collection; // which insists on being asked about itself
              return (arguments[0] == null
                      || !spared.contains(model.rowOf(collection.getElement(arguments[0]))))
                  && Boolean.TRUE.equals(call.get());
            }));
  }

  private List<Object> added(PersistentCollection<?> collection, boolean all) {
    List<Object> added = new ArrayList<>();
    int position = 0;
    for (Iterator<?> entries = collection.entries(persister); entries.hasNext(); position++) {
      Object entry = entries.next();
      if (entry != null
          && (all || collection.needsInserting(entry, position, persister.getElementType()))) {
        added.add(collection.getElement(entry));
      }
    }
    return added;
  }

  /** Whether the write may go ahead. It is dropped if the session has removed the owner. */
  private boolean admit(SharedSessionContractImplementor session, Object key) {
    if (ownerType == null) {
      return true;
    }
    RowRef owner = ownerType.row(key);
    WritePaths.requireSupported(session, ownerType);
    TrashAction removal = Removal.of(owner.entryIn(session));
    if (removal != null && !removal.followsInsert()) {
      return false;
    }
    if (removal == null && InstanceMarks.isKnownTrashed(owner.instanceIn(session))) {
      throw new TrashedException(owner.id());
    }
    journal.writing(session, persister.getAttributeMapping(), owner);
    return true;
  }

  /** A plain owner is really deleted, and no link can outlive it. */
  private boolean isOwnerBeingDeleted(SharedSessionContractImplementor session, Object key) {
    PersistenceContext context = session.getPersistenceContextInternal();
    EntityKey ownerKey = session.generateEntityKey(key, persister.getOwnerEntityPersister());
    Object owner = context.getEntity(ownerKey);
    EntityEntry entry = owner == null ? null : context.getEntry(owner);
    return context.containsDeletedUnloadedEntityKey(ownerKey)
        || (entry != null && entry.getStatus().isDeletedOrGone());
  }

  private void unlink(
      SharedSessionContractImplementor session,
      Association links,
      Object key,
      List<RowRef> members) {
    if (!persister.needsRemove()) {
      return; // Hibernate never clears a join column that is mandatory or read-only
    }
    SqlColumn owner = links.requireOwnerColumn();
    SqlColumn member = links.targetColumn();
    String change =
        links.kind() == Association.Kind.JOIN_TABLE
            ? "delete from " + owner.table()
            : "update " + owner.table() + " set " + owner.name() + " = null";
    Jdbc.batch(
        session,
        change + " where " + owner.name() + " = ? and " + member.name() + " = ?",
        members.stream()
            .map(row -> List.of(owner.parameter(key), member.parameter(row.key())))
            .toList());
  }

  private static boolean isKnownLive(Object member) {
    return Hibernate.isInitialized(member) && InstanceMarks.isKnownLive(Hibernate.unproxy(member));
  }
}
