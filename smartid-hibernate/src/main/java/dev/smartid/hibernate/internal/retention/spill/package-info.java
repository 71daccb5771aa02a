/**
 * Collections that move to a temporary file as they grow, so that a purge of any size fits a small
 * heap. Not API; any release may change it.
 */
@NullMarked
package dev.smartid.hibernate.internal.retention.spill;

import org.jspecify.annotations.NullMarked;
