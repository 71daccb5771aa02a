/** Edits in progress, whose ids live outside the database. */
@NullMarked
package dev.smartid.samples.crm.workitems;

import org.jspecify.annotations.NullMarked;
