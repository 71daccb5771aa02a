/** Micrometer counters and gauges. Not API; any release may change it. */
@NullMarked
package dev.smartid.spring.internal.metrics;

import org.jspecify.annotations.NullMarked;
