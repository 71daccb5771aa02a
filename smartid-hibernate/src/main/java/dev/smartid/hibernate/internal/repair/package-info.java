/** Cuts an undo of any size into batches, for maintenance. Not API; any release may change it. */
@NullMarked
package dev.smartid.hibernate.internal.repair;

import org.jspecify.annotations.NullMarked;
