/** HQL and Criteria updates, deletes and inserts. Not API; any release may change it. */
@NullMarked
package dev.smartid.hibernate.internal.bulk;

import org.jspecify.annotations.NullMarked;
