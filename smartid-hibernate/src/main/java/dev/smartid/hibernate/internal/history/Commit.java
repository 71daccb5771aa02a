package dev.smartid.hibernate.internal.history;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What all versions of one transaction share. */
record Commit(String change, Instant at, @Nullable String actor, @Nullable String reason) {}
