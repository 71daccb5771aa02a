/**
 * Takes entities back to earlier states. Each gets a {@code Target}; a {@code Plan} checks the
 * targets together, and then writes them. Not API; any release may change it.
 */
@NullMarked
package dev.smartid.hibernate.internal.undo;

import org.jspecify.annotations.NullMarked;
