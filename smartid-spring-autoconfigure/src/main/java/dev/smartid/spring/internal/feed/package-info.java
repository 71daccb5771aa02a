/** Runs the methods that consume the change feed. Not API; any release may change it. */
@NullMarked
package dev.smartid.spring.internal.feed;

import org.jspecify.annotations.NullMarked;
