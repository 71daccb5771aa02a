package dev.smartid.hibernate.internal.history.write;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.document.LargeField;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.Map;
import java.util.Set;
import org.hibernate.metamodel.model.domain.NavigableRole;
import org.jspecify.annotations.Nullable;

/** What a transaction has done to one row since its version was last written. */
final class PendingChange {
  /** The row under its key as the database spells it, if it has been locked. */
  @Nullable RowRef stored;

  /** The transaction inserted the row. */
  boolean created;

  /** Native SQL has changed its tenant, so that the row may be new to the one that has it. */
  boolean moved;

  /** The id is random and new, so no earlier row can have left versions under it. */
  boolean freshId;

  /** The state that it was inserted with, kept only while the fast route may need it. */
  @Nullable Object @Nullable [] insertedState;

  /** The number of the version that the transaction's own follows, or 0 if that is not known. */
  long previous;

  /**
   * That version itself, if it is short and a second select could only show the same snapshot. The
   * primary key objects if it has a successor.
   */
  @Nullable StoredVersion predecessor;

  /** That version is a baseline that this transaction wrote before it changed the row. */
  boolean afterBaseline;

  /** The transaction may have written its version of the row already. */
  boolean rewrites;

  /** The listeners and metrics will hear of that version, unless it is taken back. */
  boolean hasEvents;

  /** The row's {@code smartid_version} when it was locked, if it has been. */
  @Nullable Long counter;

  /**
   * The row's document may differ from its last version although no versioned field has changed: a
   * {@code @NotVersioned} field has raised the {@code @Version}, or the model has changed.
   */
  boolean comparesFields;

  /** The row was live when it was locked, or the transaction has restored it since. */
  boolean foundLive;

  /** The transaction wrote to the row in the belief that the row is live. */
  boolean expectsLive;

  /** Its own earlier version of the row, which the writer has just taken back. */
  @Nullable StoredVersion withdrawn;

  /** The entity whose removal took the row, if this transaction trashed it. */
  @Nullable SmartId trashedWith;

  /** The row was in the trash when the transaction first locked it. */
  boolean foundTrashed;

  /** The row's tenant, if it has been locked. */
  @Nullable String tenant;

  /** A real delete was about to reach the row, so that it may be gone. */
  boolean deleted;

  /** The row just before that delete, if its last version did not hold that state. */
  RowReader.@Nullable Row lastState;

  /** The large collections that were taken from the last version when the row was locked. */
  Map<NavigableRole, LargeField> unread = Map.of();

  /** The collections that have been found safe to write after a redaction. */
  Set<NavigableRole> unredacted = Set.of();

  /** Whether its version is known to need all its collections read, as none is large. */
  boolean readsAllCollections() {
    return created || (stored != null && unread.isEmpty());
  }

  /** Whether the library has inserted the row, and had nothing to lock before. */
  boolean isInsertedUnlocked() {
    return created && stored == null;
  }

  /**
   * Forgets what is known of the row's history, which may be that of another tenant.
   *
   * @param hasOwnVersion whether the transaction has written a version of it for this tenant
   */
  void movedTo(String newTenant, boolean hasOwnVersion) {
    if (isInsertedUnlocked()) {
      return; // nothing is known yet
    }
    if (!newTenant.equals(tenant)) {
      lastState = null;
    }
    moved = true;
    created = false;
    freshId = false;
    comparesFields = true;
    tenant = newTenant;
    previous = 0;
    predecessor = null;
    afterBaseline = false;
    rewrites = hasOwnVersion;
    hasEvents = hasOwnVersion;
    unread = Map.of();
  }

  /** A copy that spares no statement in reading the row. */
  PendingChange withoutShortcuts() {
    PendingChange copy = new PendingChange();
    copy.deleted = deleted;
    copy.tenant = tenant;
    copy.lastState = lastState;
    return copy;
  }

  /** Adds what the transaction did to the row afterwards. */
  PendingChange then(PendingChange later) {
    created |= later.created;
    moved |= later.moved;
    deleted |= later.deleted;
    comparesFields |= later.comparesFields;
    expectsLive = later.expectsLive;
    foundLive = later.foundLive;
    if (later.tenant != null) {
      tenant = later.tenant;
    }
    counter = later.counter;
    if (later.trashedWith != null) {
      trashedWith = later.trashedWith;
    }
    return this;
  }
}
