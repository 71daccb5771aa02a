/** The same model and work on SmartId, on its peers and on plain Hibernate. */
@NullMarked
package dev.smartid.benchmarks.comparison;

import org.jspecify.annotations.NullMarked;
