/** What the database's catalog really has. Not API; any release may change it. */
@NullMarked
package dev.smartid.hibernate.internal.schema;

import org.jspecify.annotations.NullMarked;
