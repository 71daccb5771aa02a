/** What an application puts on its entities. */
@NullMarked
package dev.smartid.annotations;

import org.jspecify.annotations.NullMarked;
