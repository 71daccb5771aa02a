/**
 * All that the other modules use of the core besides its API. Not API; any release may change it.
 */
@NullMarked
package dev.smartid.hibernate.internal.bridge;

import org.jspecify.annotations.NullMarked;
