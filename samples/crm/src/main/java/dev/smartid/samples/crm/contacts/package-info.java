/** Contacts, and the list that filters them by tags. */
@NullMarked
package dev.smartid.samples.crm.contacts;

import org.jspecify.annotations.NullMarked;
