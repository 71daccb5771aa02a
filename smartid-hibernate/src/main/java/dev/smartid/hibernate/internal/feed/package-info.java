/** The change feed and its consumers. Not API; any release may change it. */
@NullMarked
package dev.smartid.hibernate.internal.feed;

import org.jspecify.annotations.NullMarked;
