package dev.smartid.hibernate;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Which versions {@link History#find} lists. Start with {@link #all()}, and narrow it. A component
 * that is null matches every version.
 *
 * @param type the first segment of the id
 * @param actor as {@link SmartSession#actor} was given it
 * @param change as {@link EntityVersion#change()} has it
 * @param from the earliest time that counts
 * @param until the earliest time that no longer counts
 */
public record VersionQuery(
    @Nullable String type,
    @Nullable String actor,
    @Nullable String change,
    @Nullable Instant from,
    @Nullable Instant until) {
  /** Every version of every entity. */
  public static VersionQuery all() {
    return new VersionQuery(null, null, null, null, null);
  }

  /** Only the versions of one type. */
  public VersionQuery ofType(String type) {
    requireNonNull(type, "type must not be null");
    return new VersionQuery(type.strip(), actor, change, from, until);
  }

  /** Only the versions that one actor made. */
  public VersionQuery byActor(String actor) {
    requireNonNull(actor, "actor must not be null");
    return new VersionQuery(type, actor, change, from, until);
  }

  /** Only the versions of one transaction. */
  public VersionQuery inChange(String change) {
    requireNonNull(change, "change must not be null");
    return new VersionQuery(type, actor, change.strip().toLowerCase(Locale.ROOT), from, until);
  }

  /** Only the versions from one time until just before another. */
  public VersionQuery between(Instant from, Instant until) {
    requireNonNull(from, "from must not be null");
    requireNonNull(until, "until must not be null");
    return new VersionQuery(type, actor, change, from, until);
  }
}
