/**
 * The library's own SQL, and what differs between databases. Not API; any release may change it.
 */
@NullMarked
package dev.smartid.hibernate.internal.sql;

import org.jspecify.annotations.NullMarked;
