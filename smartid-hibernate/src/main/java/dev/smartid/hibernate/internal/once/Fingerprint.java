package dev.smartid.hibernate.internal.once;

import dev.smartid.hibernate.internal.support.Json;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a create was given, as a digest for each field that a retry must repeat. A field may have
 * two: as it was passed, and as callbacks left it. This is a stored format.
 *
 * @param digests by field name
 */
record Fingerprint(Map<String, List<String>> digests) {
  static final Fingerprint NONE = new Fingerprint(Map.of());

  /** Begins an entry that is the converted value itself, as it cannot be converted twice alike. */
  static final String SEALED = "~";

  static Fingerprint parse(String document) {
    return new Fingerprint(new TreeMap<>(Json.readLists(document)));
  }

  String document() {
    return Json.write(digests);
  }

  /** Also accepts each field's form in a later fingerprint. */
  Fingerprint or(Fingerprint later) {
    Map<String, List<String>> both = new TreeMap<>();
    digests.forEach(
        (field, forms) ->
            both.put(
                field,
                Stream.concat(forms.stream(), later.digests.getOrDefault(field, List.of()).stream())
                    .distinct()
                    .toList()));
    return new Fingerprint(both);
  }

  Fingerprint without(Collection<String> fields) {
    Map<String, List<String>> rest = new TreeMap<>(digests);
    rest.keySet().removeAll(fields);
    return new Fingerprint(rest);
  }
}
