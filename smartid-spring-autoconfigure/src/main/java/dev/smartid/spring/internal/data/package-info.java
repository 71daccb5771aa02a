/** The repository fragments. Not API; any release may change it. */
@NullMarked
package dev.smartid.spring.internal.data;

import org.jspecify.annotations.NullMarked;
