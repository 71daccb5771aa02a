/** Maps, generates and checks ids. Not API; any release may change it. */
@NullMarked
package dev.smartid.hibernate.internal.ids;

import org.jspecify.annotations.NullMarked;
