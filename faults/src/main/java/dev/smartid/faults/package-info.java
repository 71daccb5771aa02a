/** Puts two applications under load, breaks things, and checks what the database kept. */
@NullMarked
package dev.smartid.faults;

import org.jspecify.annotations.NullMarked;
