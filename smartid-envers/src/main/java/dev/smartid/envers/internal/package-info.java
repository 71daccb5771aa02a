/** Reads Envers' tables, and replays them. Not API; any release may change it. */
@NullMarked
package dev.smartid.envers.internal;

import org.jspecify.annotations.NullMarked;
