/** The application under trial. It uses only the library's public API. */
@NullMarked
package dev.smartid.faults.app;

import org.jspecify.annotations.NullMarked;
