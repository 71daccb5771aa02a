package dev.smartid.samples.crm.workitems;

import dev.smartid.SmartId;
import dev.smartid.hibernate.Change;
import dev.smartid.samples.crm.contacts.ContactDetails;
import java.time.Clock;
import java.util.List;

/** An edit of a contact that is in progress. It has an id, though no database knows of it. */
public final class WorkItem {
  private final SmartId id = SmartId.random("workitem");
  private final SmartId subject;
  private final Journal journal;
  private ContactDetails base;
  private ContactDetails draft;
  private List<Change> theirs = List.of();
  private int round;
  private boolean open = true;

  WorkItem(SmartId subject, ContactDetails base, Clock clock) {
    this.subject = subject;
    this.base = base;
    this.draft = base;
    this.journal = new Journal(id, clock);
    journal.note("Opened", List.of());
  }

  public SmartId id() {
    return id;
  }

  /** Returns the contact's id, which a new contact has before it is saved. */
  public SmartId subject() {
    return subject;
  }

  public Journal journal() {
    return journal;
  }

  public synchronized boolean isOfNewContact() {
    return base.equals(ContactDetails.NONE);
  }

  public synchronized boolean isOpen() {
    return open;
  }

  public synchronized ContactDetails draft() {
    return draft;
  }

  /** Whether to go on with this item, and not start another from the latest details. */
  synchronized boolean isWorthResuming(ContactDetails latest) {
    return open && (!draft.equals(base) || base.equals(latest));
  }

  /** Takes a new draft. Returns false if it comes too late, as the item is closed. */
  synchronized boolean revise(ContactDetails next) {
    if (open && !next.equals(draft)) {
      journal.note("Edited", draft.changesTo(next));
      draft = next;
    }
    return next.equals(draft);
  }

  /** Takes over what others have changed since the edit began, and says if there was any. */
  synchronized boolean catchUp(ContactDetails latest) {
    if (base.equals(latest)) {
      return false;
    }
    theirs = base.changesTo(latest);
    draft = draft.rebase(base, latest);
    base = latest;
    round++;
    journal.note("Changed elsewhere", theirs);
    return true;
  }

  /** Returns what the last {@link #catchUp} found. */
  synchronized List<Change> theirs() {
    return theirs;
  }

  /** Counts the catch-ups. A form of an earlier round would undo the others' changes. */
  public synchronized int round() {
    return round;
  }

  synchronized void close(String how) {
    if (open) {
      open = false;
      journal.note(how, List.of());
    }
  }
}
