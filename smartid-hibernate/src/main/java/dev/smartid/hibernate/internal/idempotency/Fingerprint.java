package dev.smartid.hibernate.internal.idempotency;

import dev.smartid.hibernate.internal.support.Json;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What a create was given, as a digest for each field that a retry must repeat. A field may have
 * two: as it was passed, and as callbacks left it. This is a stored format.
 *
 * @param entries the digests by field name, and the {@link SealedValues} by path
 * @param covered the paths inside those fields that went into the digests; null if release 0.1.0
 *     stored the call, as it did not list them
 */
record Fingerprint(Map<String, List<String>> entries, @Nullable Set<String> covered) {
  static final Fingerprint NONE = new Fingerprint(Map.of(), Set.of());

  /** The member that lists the covered paths. No field has this name. */
  private static final String COVERED = ".";

  static Fingerprint parse(String document) {
    Map<String, List<String>> entries = new TreeMap<>(Json.readLists(document));
    List<String> covered = entries.remove(COVERED);
    return new Fingerprint(entries, covered == null ? null : new TreeSet<>(covered));
  }

  String document() {
    Map<String, List<String>> members = new TreeMap<>(entries);
    if (covered != null && !entries.isEmpty()) {
      members.put(COVERED, List.copyOf(covered));
    }
    return Json.write(members);
  }

  /** Drops some top-level fields, with all that lies inside them. */
  Fingerprint without(Collection<String> fields) {
    Map<String, List<String>> rest = new TreeMap<>(entries);
    rest.keySet().removeIf(path -> fields.contains(path.split("\\.", -1)[0]));
    return new Fingerprint(rest, covered);
  }
}
