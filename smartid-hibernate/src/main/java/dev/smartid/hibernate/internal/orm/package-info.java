/**
 * Every use of Hibernate's internals, and what differs between its versions. Not API; any release
 * may change it.
 */
@NullMarked
package dev.smartid.hibernate.internal.orm;

import org.jspecify.annotations.NullMarked;
