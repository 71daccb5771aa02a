/** The bulk import. Not API; any release may change it. */
@NullMarked
package dev.smartid.hibernate.internal.imports;

import org.jspecify.annotations.NullMarked;
