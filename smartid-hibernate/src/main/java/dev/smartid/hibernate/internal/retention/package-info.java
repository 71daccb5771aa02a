/**
 * Maintenance: prunes, purges, erases and redacts, and compares rows with their history. Not API;
 * any release may change it.
 */
@NullMarked
package dev.smartid.hibernate.internal.retention;

import org.jspecify.annotations.NullMarked;
