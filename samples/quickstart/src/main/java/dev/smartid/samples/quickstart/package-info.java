/** SmartId in a plain JPA application. */
@NullMarked
package dev.smartid.samples.quickstart;

import org.jspecify.annotations.NullMarked;
