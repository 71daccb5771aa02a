/**
 * Creates that happen once: derived keys, claims on new ids, and upserts. Not API; any release may
 * change it.
 */
@NullMarked
package dev.smartid.hibernate.internal.once;

import org.jspecify.annotations.NullMarked;
