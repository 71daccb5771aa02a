package dev.smartid.hibernate.internal.history;

import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.sql.RowLock;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.collection.CollectionPersister;

/** Enters into the journal the rows whose documents a write to a collection changes. */
public final class CollectionJournal {
  private final Versions versions;
  private final SmartModel model;

  public CollectionJournal(Versions versions) {
    this.versions = versions;
    this.model = versions.model();
  }

  /**
   * An owner's collection is about to be written. The owner is locked first: locking it only at the
   * commit would let two writers of one collection deadlock.
   */
  public void writing(
      SharedSessionContractImplementor session, PluralAttributeMapping collection, RowRef owner) {
    Journal journal = versions.journal(session);
    if (versions.isRecorded(collection)) {
      if (journal.existingTouch(owner) == null) {
        journal.claim(
            journal.isFirstCollectionWrite() ? ownersDue(session, owner) : List.of(owner), true);
      }
      journal.touchOf(owner).expectsLive = true;
    } else if (!versions.isMirrored(collection)) {
      Touch touch = journal.existingTouch(owner);
      if (touch != null) {
        touch.changedUnversioned = true;
      }
    }
  }

  /** Whether {@link #relinking} needs to hear of a collection's members. */
  public boolean followsMembers(Association association) {
    PluralAttributeMapping collection = (PluralAttributeMapping) association.attribute();
    return association.kind() == Association.Kind.JOIN_COLUMN
        && (versions.isRecorded(collection) || versions.isMirrored(collection));
  }

  /**
   * The join column of these members is about to be set or cleared. Setting it also takes them from
   * their previous owners, whose collections may not even be loaded.
   */
  public void relinking(
      SharedSessionContractImplementor session,
      Association association,
      List<RowRef> members,
      boolean setting) {
    Journal journal = versions.journal(session);
    SmartType ownerType = association.ownerType();
    if (versions.isMirrored((PluralAttributeMapping) association.attribute())) {
      journal.changing(members);
    } else if (setting && ownerType != null && followsMembers(association)) {
      List<Object> older =
          members.stream().filter(member -> !isNew(journal, member)).map(RowRef::key).toList();
      journal.claim(
          association.ownersOf(session, model.flavor(), older, RowLock.EXCLUSIVE).stream()
              .map(ownerType::row)
              .toList(),
          true);
    }
  }

  private static boolean isNew(Journal journal, RowRef row) {
    Touch touch = journal.existingTouch(row);
    return touch != null && touch.created;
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
                  && versions.isRecorded(persister.getAttributeMapping())
                  && !InstanceMarks.isKnownTrashed(collection.getOwner())) {
                owners.add(
                    model
                        .requireType(persister.getOwnerEntityPersister())
                        .row(
                            persister
                                .getOwnerEntityPersister()
                                .getIdentifier(collection.getOwner(), session)));
              }
            },
            false);
    return owners;
  }
}
