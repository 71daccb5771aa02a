/** Derived keys, and creates that happen once. Not API; any release may change it. */
@NullMarked
package dev.smartid.hibernate.internal.idempotency;

import org.jspecify.annotations.NullMarked;
