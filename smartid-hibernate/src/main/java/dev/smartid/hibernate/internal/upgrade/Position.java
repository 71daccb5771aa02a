package dev.smartid.hibernate.internal.upgrade;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Where an upgrade goes on. It first walks the history by time, to find the large transactions, and
 * then by primary key, to rewrite the versions.
 *
 * @param text as it is stored: the step, and then what the step did last
 */
record Position(String text) {
  static final Position START = new Position("times");
  static final Position FIRST_VERSION = new Position("versions");
  static final Position FINISHED = new Position("finished");

  /** The primary key of a version, and its trash mark or 0. */
  record Version(String id, String tenant, long number, long mark) {
    boolean isOfSameEntity(@Nullable Version other) {
      return other != null && id.equals(other.id) && tenant.equals(other.tenant);
    }
  }

  static Position after(Instant time) {
    return new Position(START.text + " " + time);
  }

  static Position after(Version version) {
    // Only the tenant can contain a space, and it can be empty.
    return new Position(
        String.join(
            " ",
            FIRST_VERSION.text,
            version.id,
            Long.toString(version.number),
            Long.toString(version.mark),
            "'" + version.tenant + "'"));
  }

  boolean isInTimes() {
    return text.startsWith(START.text);
  }

  @Nullable Instant lastTime() {
    return equals(START) ? null : Instant.parse(text.split(" ", 2)[1]);
  }

  @Nullable Version lastVersion() {
    if (equals(FIRST_VERSION)) {
      return null;
    }
    String[] parts = text.split(" ", 5);
    return new Version(
        parts[1],
        parts[4].substring(1, parts[4].length() - 1),
        Long.parseLong(parts[2]),
        Long.parseLong(parts[3]));
  }
}
