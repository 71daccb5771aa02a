/**
 * The library's place in a session's transactions and flushes. Not API; any release may change it.
 */
@NullMarked
package dev.smartid.hibernate.internal.transactions;

import org.jspecify.annotations.NullMarked;
