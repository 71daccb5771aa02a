/** A sample CRM, with a package for each feature. */
@NullMarked
package dev.smartid.samples.crm;

import org.jspecify.annotations.NullMarked;
