/** Adds to the history what another tool has recorded. Not API; any release may change it. */
@NullMarked
package dev.smartid.hibernate.internal.retention.backfill;

import org.jspecify.annotations.NullMarked;
