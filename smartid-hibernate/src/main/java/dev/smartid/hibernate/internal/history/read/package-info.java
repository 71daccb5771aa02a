/** Reads versions, diffs and historical entities. Not API; any release may change it. */
@NullMarked
package dev.smartid.hibernate.internal.history.read;

import org.jspecify.annotations.NullMarked;
