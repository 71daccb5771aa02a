/** Refuses new references to trashed entities. Not API; any release may change it. */
@NullMarked
package dev.smartid.hibernate.internal.trash.references;

import org.jspecify.annotations.NullMarked;
