/**
 * Puts the mechanisms together for a persistence unit and its sessions. Not API; any release may
 * change it.
 */
@NullMarked
package dev.smartid.hibernate.internal.session;

import org.jspecify.annotations.NullMarked;
