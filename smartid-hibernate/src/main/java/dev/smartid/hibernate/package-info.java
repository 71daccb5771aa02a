/**
 * Ids, history and trash for an {@code EntityManager}. Start at {@link
 * dev.smartid.hibernate.SmartSession#of}.
 */
@NullMarked
package dev.smartid.hibernate;

import org.jspecify.annotations.NullMarked;
