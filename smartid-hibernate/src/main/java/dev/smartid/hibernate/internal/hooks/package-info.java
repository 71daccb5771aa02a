/**
 * The persisters and listeners through which Hibernate reaches the mechanisms. Not API; any release
 * may change it.
 */
@NullMarked
package dev.smartid.hibernate.internal.hooks;

import org.jspecify.annotations.NullMarked;
