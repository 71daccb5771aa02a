/** An entity's state as JSON, and back. Not API; any release may change it. */
@NullMarked
package dev.smartid.hibernate.internal.document;

import org.jspecify.annotations.NullMarked;
