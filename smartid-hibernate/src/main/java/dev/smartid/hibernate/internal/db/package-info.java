/**
 * The library's JDBC, and all SQL that differs between databases. Not API; any release may change
 * it.
 */
@NullMarked
package dev.smartid.hibernate.internal.db;

import org.jspecify.annotations.NullMarked;
