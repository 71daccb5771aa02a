/**
 * Plumbing that knows nothing of entities: text, JSON, pages and small collections. Not API; any
 * release may change it.
 */
@NullMarked
package dev.smartid.hibernate.internal.support;

import org.jspecify.annotations.NullMarked;
