/** The SQL of H2. Not API; any release may change it. */
@NullMarked
package dev.smartid.hibernate.internal.db.h2;

import org.jspecify.annotations.NullMarked;
