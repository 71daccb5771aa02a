package dev.smartid.spring.internal.idempotency;

import dev.smartid.spring.IdempotencyKeyException;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the key: a structured-field string as the IETF draft has it, or the same without quotes.
 */
final class KeyHeader {
  private static final String NAME = "Idempotency-Key";
  private static final int MAX_LENGTH = 255;
  private static final Pattern QUOTED =
      Pattern.compile("\"((?:[^\"\\\\]++|\\\\[\"\\\\])*+)\"(?:;.*)?");
  private static final Pattern UUID_KEY =
      Pattern.compile("\\p{XDigit}{8}(?:-?\\p{XDigit}{4}){3}-?\\p{XDigit}{12}");

  private KeyHeader() {}

  /** Null if the request has none, and needs none. */
  static @Nullable String read(HttpServletRequest request, boolean required) {
    List<String> keys =
        Collections.list(request.getHeaders(NAME)).stream()
            .map(KeyHeader::parse)
            .distinct()
            .toList();
    if (keys.size() > 1) {
      throw refusal("is given more than once.");
    }
    if (keys.isEmpty() && required) {
      throw refusal(
          "is missing. Send a new random value, such as a UUID, and the same one with each retry.");
    }
    return keys.isEmpty() ? null : keys.get(0);
  }

  private static String parse(String value) {
    String key = value.strip();
    if (key.startsWith("\"")) {
      Matcher quoted = QUOTED.matcher(key);
      if (!quoted.matches()) {
        throw refusal("begins with a quote, but is not one quoted string.");
      }
      key = quoted.group(1).replaceAll("\\\\(.)", "$1").strip();
    }
    if (key.isEmpty()) {
      throw refusal("is blank.");
    }
    if (key.length() > MAX_LENGTH) {
      throw refusal("has %d characters; the limit is %d.".formatted(key.length(), MAX_LENGTH));
    }
    if (key.chars().anyMatch(character -> character < ' ' || character > '~')) {
      throw refusal("must be printable ASCII.");
    }
    return UUID_KEY.matcher(key).matches() ? key.replace("-", "").toLowerCase(Locale.ROOT) : key;
  }

  private static IdempotencyKeyException refusal(String problem) {
    return new IdempotencyKeyException(400, "The " + NAME + " header " + problem);
  }
}
