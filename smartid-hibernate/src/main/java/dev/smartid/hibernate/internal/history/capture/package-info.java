/**
 * The triggers that queue what others write, and the states of entities that the queue tells of.
 * Not API; any release may change it.
 */
@NullMarked
package dev.smartid.hibernate.internal.history.capture;

import org.jspecify.annotations.NullMarked;
