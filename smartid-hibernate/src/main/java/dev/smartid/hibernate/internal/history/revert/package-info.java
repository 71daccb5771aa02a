/** Sets an entity back to one of its versions. Not API; any release may change it. */
@NullMarked
package dev.smartid.hibernate.internal.history.revert;

import org.jspecify.annotations.NullMarked;
