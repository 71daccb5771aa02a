package dev.smartid.hibernate.internal.idempotency;

import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.hibernate.metamodel.mapping.JdbcMapping;

/**
 * Stands in for values whose converter gives another result each time, as a cipher does. A digest
 * of the plain value could be guessed, so the first call stores the converted one, and an equal
 * value of a retry is spelled as that.
 */
final class SealedValues {
  private static final String PREFIX = "~";

  private final Fingerprint first;

  /** For each path, the sealed text of each plain value. */
  private final Map<String, Map<String, String>> byPath = new HashMap<>();

  SealedValues(Fingerprint first) {
    this.first = first;
  }

  static boolean isNeededFor(JdbcMapping mapping, Object value) {
    Class<?> stored = mapping.getJdbcJavaType().getJavaTypeClass();
    return mapping.getValueConverter() != null
        && (stored == String.class || stored == byte[].class)
        && !Objects.deepEquals(
            mapping.convertToRelationalValue(value), mapping.convertToRelationalValue(value));
  }

  String seal(String path, JdbcMapping mapping, Object value) {
    return byPath
        .computeIfAbsent(path, absent -> unseal(path, mapping))
        .computeIfAbsent(
            ValueContent.of(value),
            absent -> PREFIX + ValueText.of(mapping.convertToRelationalValue(value)));
  }

  /** Hands over each path with each of its sealed texts. */
  void forEach(BiConsumer<String, String> action) {
    byPath.forEach((path, texts) -> texts.values().forEach(text -> action.accept(path, text)));
  }

  private Map<String, String> unseal(String path, JdbcMapping mapping) {
    Map<String, String> texts = new LinkedHashMap<>();
    for (String entry : first.entries().getOrDefault(path, List.of())) {
      if (entry.startsWith(PREFIX)) {
        String text = entry.substring(PREFIX.length());
        boolean binary = mapping.getJdbcJavaType().getJavaTypeClass() == byte[].class;
        Object plain = mapping.convertToDomainValue(binary ? HexFormat.of().parseHex(text) : text);
        texts.putIfAbsent(ValueContent.of(plain), entry);
      }
    }
    return texts;
  }
}
