/** Hints for ahead-of-time processing. Not API; any release may change it. */
@NullMarked
package dev.smartid.spring.internal.aot;

import org.jspecify.annotations.NullMarked;
