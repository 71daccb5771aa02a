/** Programs that measure the library. docs/benchmarks.md has their commands and figures. */
@NullMarked
package dev.smartid.benchmarks;

import org.jspecify.annotations.NullMarked;
