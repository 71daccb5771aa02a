/** Jobs that run in the background. Not API; any release may change it. */
@NullMarked
package dev.smartid.spring.internal.scheduling;

import org.jspecify.annotations.NullMarked;
