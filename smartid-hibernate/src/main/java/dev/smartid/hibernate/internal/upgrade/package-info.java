/**
 * Moves a database that release 0.1.0 wrote to today's format. No other package knows the old
 * format. Not API; any release may change it.
 */
@NullMarked
package dev.smartid.hibernate.internal.upgrade;

import org.jspecify.annotations.NullMarked;
