/** Checks and extends the mapping while Hibernate starts. Not API; any release may change it. */
@NullMarked
package dev.smartid.hibernate.internal.mapping;

import org.jspecify.annotations.NullMarked;
