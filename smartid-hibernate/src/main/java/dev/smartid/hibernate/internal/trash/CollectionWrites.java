package dev.smartid.hibernate.internal.trash;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartIdException;
import dev.smartid.TrashedException;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.history.write.CollectionJournal;
import dev.smartid.hibernate.internal.model.AnyLinks;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.CollectionIndex;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.Keys;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.orm.Decorators;
import dev.smartid.hibernate.internal.transactions.WritePaths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.hibernate.Hibernate;
import org.hibernate.StatelessSession;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.collection.spi.PersistentIdentifierBag;
import org.hibernate.engine.spi.CollectionKey;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.EntityKey;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.collection.AbstractCollectionPersister;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Stands before Hibernate's writes to one collection. It tells the history of them, drops them for
 * a trashed owner, and spares the links of trashed members, which the collection does not show.
 */
public final class CollectionWrites {
  private final TrashServices trash;
  private final SmartModel model;
  private final CollectionJournal journal;
  private final AbstractCollectionPersister persister;
  private final @Nullable SmartType ownerType;
  private final @Nullable Association association;
  private final @Nullable CollectionLinks links;
  private final @Nullable AnyLinks anyLinks;
  private final KeyColumns.@Nullable Lookup ownerLookup;

  public CollectionWrites(TrashServices trash, AbstractCollectionPersister persister) {
    this.trash = trash;
    this.model = trash.model();
    this.journal = new CollectionJournal(trash.history());
    this.persister = persister;
    this.ownerType = model.typeOf(persister.getOwnerEntityPersister());
    this.ownerLookup = EntityTables.ownerKeyOf(persister.getAttributeMapping()).lookup();
    this.association = model.associationOf(persister.getAttributeMapping());
    this.anyLinks = model.anyLinksOf(persister);
    this.links =
        association == null ? null : new CollectionLinks(model, journal, persister, association);
  }

  /** Takes everything out of the collection, but for trashed members. */
  public void remove(
      SharedSessionContractImplementor session, @Nullable Object id, Runnable standard) {
    if (persister.isInverse() || id == null) {
      return;
    }
    boolean statelessDelete = isStatelessDelete(session, id);
    if (statelessDelete && requireNonNull(ownerType).declaration().hasTrash()) {
      return;
    }
    if (statelessDelete) {
      WritePaths.beforeWrite(session, "Deleting a", requireNonNull(ownerType));
      trash.history().journal(session).deleting(List.of(ownerType.rowOf(ownerId(session, id))));
    }
    if (!admit(session, id)) {
      return;
    }
    boolean ownerDeleted = statelessDelete || isOwnerBeingDeleted(session, id);
    if (anyLinks != null && !ownerDeleted) {
      removeShown(session, id, anyLinks, standard);
      return;
    }
    List<CollectionLinks.Link> present =
        links == null ? List.of() : links.readWithinRestriction(session, keyOf(session, id));
    if (!ownerDeleted) {
      trash.references().clearing(session, persister, id, membersOf(present));
    }
    if (links == null) {
      standard.run();
      return;
    }
    List<CollectionLinks.Link> spared =
        ownerDeleted
            ? List.of()
            : spared(
                session,
                present,
                session
                    .getPersistenceContextInternal()
                    .getCollection(new CollectionKey(persister, id)));
    if (spared.isEmpty()) {
      journal.relinking(session, links.association(), membersOf(present), false);
      standard.run();
      return;
    }
    refuseStateless(session, links.association().name(), spared.get(0).member());
    for (CollectionLinks.Link link : spared) {
      release(session, id, link.member());
      Optional.ofNullable(link.member().instanceIn(session))
          .ifPresent(member -> InstanceMarks.set(member, true));
    }
    links.write(session, keyOf(session, id), present, spared);
  }

  /** Empties a {@code @ManyToAny}. Trashed members stay, unless the session has seen them in it. */
  private void removeShown(
      SharedSessionContractImplementor session, Object id, AnyLinks table, Runnable standard) {
    Object owner = keyOf(session, id);
    Map<RowRef, Boolean> members = table.membersOf(session, owner);
    trash.references().clearing(session, persister, id, List.copyOf(members.keySet()));
    members.values().removeIf(trashed -> !trashed);
    if (members.isEmpty()) {
      standard.run();
      return;
    }
    refuseStateless(session, persister.getRole(), members.keySet().iterator().next());
    table.deleteLive(session, owner);
    PersistentCollection<?> loaded =
        session.getPersistenceContextInternal().getCollection(new CollectionKey(persister, id));
    if (loaded != null) {
      table.delete(
          session,
          owner,
          table.rowsOf(Snapshots.elementsOf(loaded)).stream()
              .filter(members::containsKey)
              .toList());
    }
  }

  /** Makes way for members that join a {@code @ManyToAny} in which they have a hidden link. */
  private void dropHiddenLinks(
      SharedSessionContractImplementor session, Object id, AnyLinks table, List<Object> added) {
    List<RowRef> rows =
        table.rowsOf(added.stream().filter(member -> !isKnownLive(session, member)).toList());
    if (!rows.isEmpty()) {
      Map<RowRef, Boolean> members = table.membersOf(session, keyOf(session, id));
      List<RowRef> hidden = rows.stream().filter(row -> members.getOrDefault(row, false)).toList();
      trash.references().exist(session, persister, id, hidden);
      table.delete(session, keyOf(session, id), hidden);
    }
  }

  /** The update and the delete of a plain owner look alike from here. */
  private void refuseStateless(
      SharedSessionContractImplementor session, String collection, RowRef trashed) {
    if (session instanceof StatelessSession && ownerType == null) {
      throw new SmartIdException(
          "A StatelessSession cannot write %s, which holds the trashed %s. Use an EntityManager."
              .formatted(collection, trashed));
    }
  }

  /** Takes out the elements that the application has taken out, but for trashed members. */
  public void deleteRows(
      SharedSessionContractImplementor session,
      @Nullable Object id,
      PersistentCollection<?> collection,
      Consumer<PersistentCollection<?>> standard) {
    if (id == null || isRewritten() || !admit(session, id)) {
      return;
    }
    if (persister.isInverse() || association == null) {
      standard.accept(collection);
      return;
    }
    List<Object> gone = new ArrayList<>();
    collection.getDeletes(persister, true).forEachRemaining(gone::add);
    // An id bag names the ids of its rows.
    UnaryOperator<Object> memberOf =
        row ->
            collection instanceof PersistentIdentifierBag<?>
                ? requireNonNull(
                    ((Map<?, ?>) requireNonNull(collection.getStoredSnapshot())).get(row))
                : row;
    Predicate<Object> spared =
        member -> InstanceMarks.isKnownTrashed(member) && !losesItsLink(session, member);
    gone.stream()
        .map(memberOf)
        .filter(spared)
        .forEach(member -> release(session, id, model.rowOf(member)));
    gone.removeIf(row -> spared.test(memberOf.apply(row)));
    journal.relinking(
        session, association, gone.stream().map(memberOf).map(model::rowOf).toList(), false);
    standard.accept(
        Decorators.around(
            PersistentCollection.class,
            collection,
            (method, arguments, call) ->
                method.equals("getDeletes") ? gone.iterator() : call.get()));
  }

  /** Writes the elements that have changed, or have taken the position or key of another. */
  public void updateRows(
      SharedSessionContractImplementor session,
      @Nullable Object id,
      PersistentCollection<?> collection,
      Runnable standard) {
    if (id != null && !isRewritten() && admit(session, id)) {
      if (links == null && persister.isOneToMany() && persister.hasIndex()) {
        journal.relinkingPlain(session, persister.getAttributeMapping(), added(collection, true));
      }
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
      @Nullable Object id,
      PersistentCollection<?> collection,
      boolean all,
      Consumer<PersistentCollection<?>> standard) {
    if (id == null) { // the owner has null in the referenced column, so no row can lead to it
      standard.accept(collection);
      return;
    }
    if (!admit(session, id)) {
      return;
    }
    refuseDeparted(session, collection);
    insert(session, id, collection, all, standard);
    trash.references().wrote(session, persister, id, collection, all);
  }

  private void insert(
      SharedSessionContractImplementor session,
      Object id,
      PersistentCollection<?> collection,
      boolean all,
      Consumer<PersistentCollection<?>> standard) {
    if (links == null && persister.isOneToMany()) {
      journal.relinkingPlain(session, persister.getAttributeMapping(), added(collection, all));
    }
    if (anyLinks != null) {
      dropHiddenLinks(session, id, anyLinks, added(collection, all));
    }
    if (links == null || (persister.isInverse() && !isRewritten())) {
      standard.accept(collection);
      return;
    }
    boolean newOwner =
        all && ownerType != null && journal.isNew(session, ownerType.rowOf(ownerId(session, id)));
    // Without a role, the collection has never been written.
    if (isRewritten() && !(newOwner && collection.getRole() == null)) {
      rewrite(session, id, collection, links);
      return;
    }
    List<Object> added = added(collection, all);
    List<RowRef> rows = added.stream().map(model::rowOf).toList();
    journal.relinking(session, links.association(), rows, true);
    links.takeFromTrashedOwners(session, keyOf(session, id), rows);
    List<CollectionLinks.Link> present =
        newOwner || added.stream().allMatch(member -> isKnownLive(session, member))
            ? List.of()
            : links.readAmong(session, keyOf(session, id), rows);
    trash.references().exist(session, persister, id, membersOf(present));
    if (present.isEmpty() || links.association().kind() == Association.Kind.JOIN_COLUMN) {
      standard.accept(collection);
      return;
    }
    rows.forEach(member -> trash.removals(session).released.remove(link(session, id, member)));
    Set<RowRef> spared =
        present.stream()
            .filter(CollectionLinks.Link::trashed)
            .map(CollectionLinks.Link::member)
            .collect(toSet());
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

  /**
   * Members are about to be added to an inverse list that is not loaded, which gives them
   * positions.
   */
  public void addingUnloaded(
      SharedSessionContractImplementor session, PersistentCollection<?> collection) {
    if (association != null && association.cascadesRemove()) {
      collection
          .queuedAdditionIterator()
          .forEachRemaining(member -> refuseDeparted(session, member));
    }
    if (association != null && isRewritten()) {
      List<RowRef> added = new ArrayList<>();
      collection
          .queuedAdditionIterator()
          .forEachRemaining(member -> added.add(model.rowOf(member)));
      journal.relinking(session, association, added, true);
    }
  }

  /**
   * A child cannot move once its removal has been flushed. Going on would leave it in the trash,
   * unnoticed.
   */
  private void refuseDeparted(
      SharedSessionContractImplementor session, PersistentCollection<?> collection) {
    if (association == null
        || !association.cascadesRemove()
        || InstanceMarks.isKnownTrashed(collection.getOwner())) {
      return;
    }
    Set<Object> before = Collections.newSetFromMap(new IdentityHashMap<>());
    if (collection.getRole() != null) { // without a role, it has never been written
      before.addAll(Snapshots.elementsOf(collection));
    }
    collection
        .entries(persister)
        .forEachRemaining(
            entry -> {
              if (entry != null && !before.contains(collection.getElement(entry))) {
                refuseDeparted(session, collection.getElement(entry));
              }
            });
  }

  private void refuseDeparted(SharedSessionContractImplementor session, Object member) {
    if (trash.hasDeparted(session, member)) {
      RowRef row = model.rowOf(member);
      throw new TrashedException(
          row.id(),
          "%s cannot join %s, as a flush has put it in the trash. Move it before the flush, or restore it first."
              .formatted(row, requireNonNull(association).name()));
    }
  }

  /**
   * Hibernate writes lists and maps by position or key, and cannot see those that trashed members
   * hold.
   */
  private boolean isRewritten() {
    return links != null
        && persister.hasIndex()
        && !(persister.isInverse()
            && CollectionIndex.storedBy(persister.getAttributeMapping()) == null);
  }

  private void rewrite(
      SharedSessionContractImplementor session,
      Object id,
      PersistentCollection<?> collection,
      CollectionLinks links) {
    List<CollectionLinks.Link> present = links.read(session, keyOf(session, id));
    trash.references().exist(session, persister, id, membersOf(present));
    List<CollectionLinks.Link> shown = links.of(collection);
    Set<RowRef> members = shown.stream().map(CollectionLinks.Link::member).collect(toSet());
    members.forEach(member -> trash.removals(session).released.remove(link(session, id, member)));
    // What the session has never seen stays too: another transaction's, or what a restriction
    // hides.
    Set<RowRef> seen =
        Snapshots.elementsOf(collection).stream()
            .filter(Objects::nonNull)
            .map(model::rowOf)
            .collect(toSet());
    Set<CollectionLinks.Link> spared = new HashSet<>(spared(session, present, collection));
    List<CollectionLinks.Link> hidden =
        present.stream()
            .filter(
                link ->
                    !members.contains(link.member())
                        && (spared.contains(link) || !seen.contains(link.member())))
            .toList();
    hidden.stream()
        .filter(CollectionLinks.Link::trashed)
        .forEach(link -> release(session, id, link.member()));
    links.takeFromTrashedOwners(session, keyOf(session, id), members);
    links.write(session, keyOf(session, id), present, links.merge(shown, hidden, present));
  }

  /** The links of trashed members that stay, whatever becomes of the loaded collection. */
  private List<CollectionLinks.Link> spared(
      SharedSessionContractImplementor session,
      List<CollectionLinks.Link> present,
      @Nullable PersistentCollection<?> loaded) {
    Set<RowRef> shown = new HashSet<>();
    if (loaded != null) {
      for (Object member : Snapshots.elementsOf(loaded)) {
        if (member != null && losesItsLink(session, member)) {
          shown.add(model.rowOf(member));
        }
      }
    }
    return present.stream()
        .filter(link -> link.trashed() && !shown.contains(link.member()))
        .toList();
  }

  /**
   * Whether taking a trashed member out of the collection deletes its link. It does if the same
   * flush removes the member, as if the collection had been flushed first. An orphan keeps its
   * link, so that a restore returns it to its owner.
   */
  private boolean losesItsLink(SharedSessionContractImplementor session, Object member) {
    PersistenceContext context = session.getPersistenceContextInternal();
    return !requireNonNull(association).removesOrphans()
        && InstanceMarks.isKnownTrashed(member)
        && RemovalNote.of(context.getEntry(Hibernate.unproxy(member))) != null;
  }

  private List<Object> added(PersistentCollection<?> collection, boolean all) {
    List<Object> added = new ArrayList<>();
    int position = 0;
    for (Iterator<?> entries = collection.entries(persister); entries.hasNext(); position++) {
      Object entry = entries.next();
      if (entry != null
          && collection.entryExists(entry, position)
          && (all || collection.needsInserting(entry, position, persister.getElementType()))) {
        added.add(collection.getElement(entry));
      }
    }
    return added;
  }

  /** Whether the write may go ahead. It is dropped if the owner is removed or trashed. */
  private boolean admit(SharedSessionContractImplementor session, Object id) {
    if (ownerType == null || (persister.isInverse() && !isRewritten())) {
      return true;
    }
    RowRef owner = ownerType.rowOf(ownerId(session, id));
    WritePaths.beforeWrite(session, "Writing", persister.getRole());
    TrashAction removal = RemovalNote.of(owner.entryIn(session));
    if (removal != null && !removal.followsInsert()) {
      return false;
    }
    if (removal == null && InstanceMarks.isKnownTrashed(owner.instanceIn(session))) {
      return false; // the flush has refused any change that the application made
    }
    if (!persister.isInverse()) {
      journal.writing(session, persister.getAttributeMapping(), owner, id);
    }
    return true;
  }

  private boolean isStatelessDelete(SharedSessionContractImplementor session, Object id) {
    if (ownerType == null || !(session instanceof StatelessSession)) {
      return false;
    }
    PendingRemovals removals = trash.removals(session);
    return !(ownerType.rowOf(ownerId(session, id)).equals(removals.updated)
        && removals.rewritten.add(persister));
  }

  /** An owner without a trash is really deleted, and no link can outlive it. */
  private boolean isOwnerBeingDeleted(SharedSessionContractImplementor session, Object id) {
    PersistenceContext context = session.getPersistenceContextInternal();
    EntityKey ownerKey =
        session.generateEntityKey(ownerId(session, id), persister.getOwnerEntityPersister());
    Object owner = context.getEntity(ownerKey);
    EntityEntry entry = owner == null ? null : context.getEntry(owner);
    return context.containsDeletedUnloadedEntityKey(ownerKey)
        || (entry != null && entry.getStatus().isDeletedOrGone());
  }

  private void release(SharedSessionContractImplementor session, Object id, RowRef member) {
    if (DeleteGuards.refuses(member.type())) {
      trash.removals(session).released.add(link(session, id, member));
    }
  }

  private PendingRemovals.Link link(
      SharedSessionContractImplementor session, Object id, RowRef member) {
    return new PendingRemovals.Link(
        requireNonNull(association), new Association.Pair(keyOf(session, id), member));
  }

  private Object keyOf(SharedSessionContractImplementor session, Object id) {
    return requireNonNull(
        Keys.keyOf(
            persister.getOwnerEntityPersister().getIdentifierMapping(), ownerId(session, id)));
  }

  /**
   * The owner's identifier. Hibernate names a collection by the value of its join columns, which is
   * another under a {@code referencedColumnName}.
   */
  private Object ownerId(SharedSessionContractImplementor session, Object id) {
    if (ownerLookup == null) {
      return id;
    }
    EntityPersister owner = persister.getOwnerEntityPersister();
    PersistentCollection<?> known =
        session.getPersistenceContextInternal().getCollection(new CollectionKey(persister, id));
    if (known != null && known.getOwner() != null) {
      return owner.getIdentifier(known.getOwner(), session);
    }
    Object value =
        requireNonNull(
            Keys.keyOf(persister.getAttributeMapping().getKeyDescriptor().getTargetPart(), id));
    return Keys.identifierOf(owner, ownerLookup.keyFor(session, value).orElseThrow(), session);
  }

  private static List<RowRef> membersOf(List<CollectionLinks.Link> links) {
    return links.stream().map(CollectionLinks.Link::member).toList();
  }

  /** An instance that the session has not loaded says nothing about its row. */
  private static boolean isKnownLive(SharedSessionContractImplementor session, Object member) {
    return Hibernate.isInitialized(member)
        && InstanceMarks.isKnownLive(Hibernate.unproxy(member))
        && session.getPersistenceContextInternal().isEntryFor(Hibernate.unproxy(member));
  }
}
