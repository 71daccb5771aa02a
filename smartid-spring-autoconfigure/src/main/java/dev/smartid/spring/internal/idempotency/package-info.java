/** The Idempotency-Key header. Not API; any release may change it. */
@NullMarked
package dev.smartid.spring.internal.idempotency;

import org.jspecify.annotations.NullMarked;
