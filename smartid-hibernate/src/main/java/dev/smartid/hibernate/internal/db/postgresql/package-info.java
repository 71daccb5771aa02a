/** The SQL of PostgreSQL. Not API; any release may change it. */
@NullMarked
package dev.smartid.hibernate.internal.db.postgresql;

import org.jspecify.annotations.NullMarked;
