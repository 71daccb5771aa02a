/** Identifies the current user. Not API; any release may change it. */
@NullMarked
package dev.smartid.spring.internal.security;

import org.jspecify.annotations.NullMarked;
