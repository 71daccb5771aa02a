/** Turns a transaction's changes into versions. Not API; any release may change it. */
@NullMarked
package dev.smartid.hibernate.internal.history.write;

import org.jspecify.annotations.NullMarked;
