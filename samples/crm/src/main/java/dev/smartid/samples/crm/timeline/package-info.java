/** The history of any entity: versions, old copies and revert. */
@NullMarked
package dev.smartid.samples.crm.timeline;

import org.jspecify.annotations.NullMarked;
