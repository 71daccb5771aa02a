package dev.smartid.hibernate.internal.feed;

import org.jspecify.annotations.Nullable;

/**
 * How far a consumer has read.
 *
 * @param entry the position of the last entry that it has read, or at which it started
 * @param replay how far it has got in the history before its start, until it has finished that
 */
record Position(long entry, @Nullable Replay replay) {}
