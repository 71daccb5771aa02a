package dev.smartid.hibernate.internal.history.write;

import static java.util.stream.Collectors.toSet;

import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.Keys;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.EntityIdentifierMapping;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;

/** Enters into the journal the rows whose documents a write to a collection changes. */
public final class CollectionJournal {
  private final HistoryServices history;
  private final SmartModel model;

  public CollectionJournal(HistoryServices history) {
    this.history = history;
    this.model = history.model();
  }

  /**
   * An owner's collection is about to be written. The owner is locked first, so that its earlier
   * state can be read, and two writers of one collection do not deadlock.
   */
  public void writing(
      SharedSessionContractImplementor session,
      PluralAttributeMapping collection,
      RowRef owner,
      Object ownerId) {
    Journal journal = history.journal(session);
    if (history.isRecorded(collection)) {
      if (journal.isFirstCollectionWrite()) {
        journal.changing(ownersDue(session, owner));
      }
      journal.changingUnlessPending(owner);
      journal.edited(owner);
      history.readerOf(owner.type()).collections().stream()
          .filter(many -> many.role().equals(collection.getNavigableRole()))
          .findAny()
          .ifPresent(many -> journal.writingCollection(owner, many, ownerId));
    } else if (!history.isVersionedByMembers(collection)) {
      journal.changingUnlessPending(owner); // only to learn of a redaction, or a delete
      if (!owner.type().declaration().hasHistory()) {
        journal.edited(owner);
      }
    }
    history.largeObjects().noteBeforeWrite(session, collection, owner);
    PendingChange change = journal.pendingChangeOf(owner);
    if (change != null && !history.isVersionedByMembers(collection)) {
      change.comparesFields = true; // the collection, or a part of its elements, may be left out
      if (!change.unredacted.contains(collection.getNavigableRole())) {
        RedactionGuard.of(history, session, owner, change.counter)
            .ifPresent(guard -> guard.beforeWrite(collection));
        change.unredacted =
            Stream.concat(change.unredacted.stream(), Stream.of(collection.getNavigableRole()))
                .collect(toSet());
      }
    }
  }

  /**
   * The join or order column of these members is about to be set or cleared. Setting it also takes
   * them from their previous owners, whose collections may not even be loaded.
   */
  public void relinking(
      SharedSessionContractImplementor session,
      Association association,
      List<RowRef> members,
      boolean setting) {
    Journal journal = history.journal(session);
    PluralAttributeMapping collection = (PluralAttributeMapping) association.attribute();
    if (history.isVersionedByMembers(collection)) {
      journal.changing(members);
    } else if (setting
        && association.kind() == Association.Kind.JOIN_COLUMN
        && history.isRecorded(collection)) {
      journal.movingMembers(
          association.target().persister(),
          members.stream().filter(member -> !isNew(journal, member)).map(RowRef::key).toList());
    } else if (association.kind() == Association.Kind.JOIN_TABLE
        && isOwnedByBothSides(association)) {
      journal.changingCollections(members);
    }
  }

  /**
   * The join column of these plain members is about to be set, which takes them from their owners.
   */
  public void relinkingPlain(
      SharedSessionContractImplementor session,
      PluralAttributeMapping collection,
      List<Object> members) {
    if (collection.getCollectionDescriptor().isOneToMany() && history.isRecorded(collection)) {
      EntityPersister entity =
          ((EntityValuedModelPart) collection.getElementDescriptor())
              .getEntityMappingType()
              .getEntityPersister();
      EntityIdentifierMapping id = entity.getIdentifierMapping();
      history
          .journal(session)
          .movingMembers(
              entity,
              members.stream()
                  .flatMap(member -> Stream.ofNullable(id.getIdentifier(member)))
                  .flatMap(value -> Stream.ofNullable(Keys.keyOf(id, value)))
                  .toList());
    }
  }

  /** Whether the members' versions list the same join table from its other side. */
  private boolean isOwnedByBothSides(Association association) {
    return history.readerOf(association.target()).collections().stream()
        .anyMatch(many -> many.key().isSameAs(association.targetEnd().columns()));
  }

  /** A trashed owner is about to lose links. */
  public void unlinking(SharedSessionContractImplementor session, RowRef owner) {
    history.journal(session).changingCollections(List.of(owner));
  }

  /** Whether the transaction has inserted a row since the journal was last written. */
  public boolean isNew(SharedSessionContractImplementor session, RowRef row) {
    return isNew(history.journal(session), row);
  }

  private static boolean isNew(Journal journal, RowRef row) {
    PendingChange change = journal.pendingChangeOf(row);
    return change != null && change.created;
  }

  /** All live owners whose recorded collections this flush writes, so that one batch locks them. */
  private Set<RowRef> ownersDue(SharedSessionContractImplementor session, RowRef first) {
    Set<RowRef> owners = new LinkedHashSet<>(Set.of(first));
    session
        .getPersistenceContextInternal()
        .forEachCollectionEntry(
            (collection, entry) -> {
              CollectionPersister persister = entry.getCurrentPersister();
              if ((entry.isDoupdate() || entry.isDorecreate())
                  && persister != null
                  && entry.getCurrentKey() != null
                  && persister.getCollectionType().useLHSPrimaryKey()
                  && history.isRecorded(persister.getAttributeMapping())
                  && !InstanceMarks.isKnownTrashed(collection.getOwner())) {
                owners.add(
                    model
                        .requireType(persister.getOwnerEntityPersister())
                        .rowOf(entry.getCurrentKey()));
              }
            },
            false);
    return owners;
  }
}
