/** The made-up data. */
@NullMarked
package dev.smartid.samples.crm.demo;

import org.jspecify.annotations.NullMarked;
