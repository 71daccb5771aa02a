/** An import from an outside system. */
@NullMarked
package dev.smartid.samples.crm.sync;

import org.jspecify.annotations.NullMarked;
