package dev.smartid.samples.crm.workitems;

import dev.smartid.hibernate.SmartSession;
import dev.smartid.samples.crm.contacts.Contact;
import dev.smartid.samples.crm.contacts.Contacts;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Writes the draft of a work item to its contact. */
@Service
class ContactSaver {
  private final SmartSession smart;
  private final Contacts contacts;

  ContactSaver(SmartSession smart, Contacts contacts) {
    this.smart = smart;
    this.contacts = contacts;
  }

  /** Returns false, and writes nothing, if the contact has changed since the edit began. */
  @Transactional
  boolean save(WorkItem item, @Nullable String reason) {
    if (!item.isOfNewContact()
        && item.catchUp(smart.require(Contact.class, item.subject()).details())) {
      return false;
    }
    if (reason != null) {
      smart.reason(reason);
    }
    smart.upsert(Contact.class, item.subject(), contact -> contact.update(item.draft()));
    contacts.flush(); // a refusal in the commit would reach the caller wrapped
    return true;
  }
}
