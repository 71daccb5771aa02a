/** Delete and restore, for any entity. */
@NullMarked
package dev.smartid.samples.crm.trash;

import org.jspecify.annotations.NullMarked;
