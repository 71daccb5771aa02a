/**
 * Ids, history and trash for an {@code EntityManager}. Start at {@link
 * dev.smartid.hibernate.SmartSession#of}.
 *
 * <p>No argument may be null, and no result is, unless it is marked {@code @Nullable}.
 *
 * <p>A call that needs a transaction throws {@code TransactionRequiredException} without one,
 * unless it is made on one of the Spring module's beans, which begins its own. If the database
 * fails a call, the transaction must roll back.
 */
@NullMarked
package dev.smartid.hibernate;

import org.jspecify.annotations.NullMarked;
