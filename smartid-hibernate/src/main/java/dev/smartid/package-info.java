/**
 * {@link dev.smartid.SmartId} and the library's exceptions. Nothing here needs Hibernate, so
 * services and messages can use it too.
 */
@NullMarked
package dev.smartid;

import org.jspecify.annotations.NullMarked;
