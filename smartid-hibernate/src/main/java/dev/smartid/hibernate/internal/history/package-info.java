/** Writes versions, and reads them back. Not API; any release may change it. */
@NullMarked
package dev.smartid.hibernate.internal.history;

import org.jspecify.annotations.NullMarked;
