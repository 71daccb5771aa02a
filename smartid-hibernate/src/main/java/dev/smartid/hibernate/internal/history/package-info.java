/**
 * What all sessions of a persistence unit share of the history. Not API; any release may change it.
 */
@NullMarked
package dev.smartid.hibernate.internal.history;

import org.jspecify.annotations.NullMarked;
