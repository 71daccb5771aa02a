/**
 * The persisters and listeners that lead from Hibernate to the library. Not API; any release may
 * change it.
 */
@NullMarked
package dev.smartid.hibernate.internal.orm.hooks;

import org.jspecify.annotations.NullMarked;
