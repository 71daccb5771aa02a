/** Joins the library to the application's persistence units. Not API; any release may change it. */
@NullMarked
package dev.smartid.spring.internal.units;

import org.jspecify.annotations.NullMarked;
