/**
 * The library's interfaces as thread-safe beans, which delegate to a persistence unit. Not API; any
 * release may change it.
 */
@NullMarked
package dev.smartid.spring.internal.beans;

import org.jspecify.annotations.NullMarked;
