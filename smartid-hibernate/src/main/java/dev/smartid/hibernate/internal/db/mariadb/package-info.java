/** The SQL of MariaDB. Not API; any release may change it. */
@NullMarked
package dev.smartid.hibernate.internal.db.mariadb;

import org.jspecify.annotations.NullMarked;
