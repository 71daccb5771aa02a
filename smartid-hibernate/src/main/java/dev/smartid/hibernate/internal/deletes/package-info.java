/**
 * What the real delete of an entity without a trash does to smart entities. Not API; any release
 * may change it.
 */
@NullMarked
package dev.smartid.hibernate.internal.deletes;

import org.jspecify.annotations.NullMarked;
