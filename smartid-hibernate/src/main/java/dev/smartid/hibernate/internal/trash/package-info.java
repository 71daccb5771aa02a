/**
 * Turns deletes into marks, hides the marked rows, and restores them. Not API; any release may
 * change it.
 */
@NullMarked
package dev.smartid.hibernate.internal.trash;

import org.jspecify.annotations.NullMarked;
