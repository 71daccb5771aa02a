/** The SQL that MariaDB and MySQL share. Not API; any release may change it. */
@NullMarked
package dev.smartid.hibernate.internal.db.innodb;

import org.jspecify.annotations.NullMarked;
