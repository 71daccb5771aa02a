/** Tags, and the links that put them on entities. */
@NullMarked
package dev.smartid.samples.crm.tags;

import org.jspecify.annotations.NullMarked;
