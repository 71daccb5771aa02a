/** Tags on any entity. Not API; any release may change it. */
@NullMarked
package dev.smartid.hibernate.internal.tags;

import org.jspecify.annotations.NullMarked;
