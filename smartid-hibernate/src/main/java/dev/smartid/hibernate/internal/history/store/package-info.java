/** The history table, and the rows that it is compared with. Not API; any release may change it. */
@NullMarked
package dev.smartid.hibernate.internal.history.store;

import org.jspecify.annotations.NullMarked;
