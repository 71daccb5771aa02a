/** The SQL of MySQL. Not API; any release may change it. */
@NullMarked
package dev.smartid.hibernate.internal.db.mysql;

import org.jspecify.annotations.NullMarked;
