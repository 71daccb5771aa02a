/**
 * The annotated entities as every mechanism sees them, built once at start-up. Not API; any release
 * may change it.
 */
@NullMarked
package dev.smartid.hibernate.internal.model;

import org.jspecify.annotations.NullMarked;
