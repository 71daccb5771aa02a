/** What differs between Hibernate versions. Not API; any release may change it. */
@NullMarked
package dev.smartid.hibernate.internal.compat;

import org.jspecify.annotations.NullMarked;
