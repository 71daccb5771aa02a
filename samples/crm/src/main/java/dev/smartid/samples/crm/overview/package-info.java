/** The home page, and a contact's page with all that belongs to it. */
@NullMarked
package dev.smartid.samples.crm.overview;

import org.jspecify.annotations.NullMarked;
