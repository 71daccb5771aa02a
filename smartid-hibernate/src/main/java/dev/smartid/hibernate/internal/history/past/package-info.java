/** Runs selects on the data of a past time. Not API; any release may change it. */
@NullMarked
package dev.smartid.hibernate.internal.history.past;

import org.jspecify.annotations.NullMarked;
