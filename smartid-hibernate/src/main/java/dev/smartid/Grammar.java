package dev.smartid;

import static dev.smartid.SmartId.MAX_LENGTH;
import static dev.smartid.SmartId.MAX_SEGMENTS;
import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Decides which texts are ids, and says why the others are not.
 *
 * <pre>{@code
 * id     = type "@" key  |  type "@" id  |  type "@" id "@" target
 * target = an id whose text after its first "@" is escaped as one key
 * }</pre>
 */
final class Grammar {
  private static final int MAX_TYPE_LENGTH = 63;
  private static final String TYPE_RULE =
      "A type is a letter (A-Z, a-z), then letters and digits, 63 at most.";

  private Grammar() {}

  static boolean isId(String text) {
    return fault(text) == null;
  }

  static void checkId(String text) {
    refuse(fault(text));
  }

  /** All there is to check in a text that was joined from valid parts. */
  static void checkLimits(String text) {
    refuse(limitFault(text));
  }

  static void checkType(String type) {
    if (!isType(requireNonNull(type, "type must not be null"))) {
      throw new InvalidSmartIdException(Excerpt.of(type) + " is not a type. " + TYPE_RULE);
    }
  }

  /** Checks a key that is not escaped yet. */
  static void checkKey(String key) {
    checkPart("Key", requireNonNull(key, "key must not be null"));
  }

  static void checkSource(String source) {
    checkPart("Source", requireNonNull(source, "source must not be null"));
    if (source.contains("-")) {
      throw new InvalidSmartIdException(
          "Source "
              + Excerpt.of(source)
              + " has a hyphen, which is what separates it from the key. Use '_' or '.' instead.");
    }
  }

  private static void checkPart(String name, String part) {
    if (part.isEmpty()) {
      throw new InvalidSmartIdException(name + " is empty. It needs at least one character.");
    }
    refuse(lengthFault(name, part));
  }

  private static void refuse(@Nullable String fault) {
    if (fault != null) {
      throw new InvalidSmartIdException(fault);
    }
  }

  private static @Nullable String fault(String text) {
    if (isPlainId(text)) {
      return null;
    }
    if (text.isEmpty()) {
      return "Id is empty. An id is type@key, as in message@123.";
    }
    String limitFault = limitFault(text);
    if (limitFault != null) {
      return limitFault;
    }
    String fault = segmentFault(text.split("@", -1));
    return fault == null ? null : "Id " + Excerpt.of(text) + " " + fault;
  }

  private static @Nullable String limitFault(String text) {
    if (text.length() > MAX_LENGTH) {
      return lengthFault("Id", text);
    }
    int segments = 1;
    for (int at = text.indexOf('@'); at >= 0; at = text.indexOf('@', at + 1)) {
      segments++;
    }
    return segments > MAX_SEGMENTS
        ? overLimit("Id", segments + " segments", MAX_SEGMENTS, text)
        : null;
  }

  private static @Nullable String lengthFault(String name, String text) {
    return text.length() > MAX_LENGTH
        ? overLimit(name, text.length() + " characters", MAX_LENGTH, text)
        : null;
  }

  private static String overLimit(String name, String size, int limit, String text) {
    return name
        + " has "
        + size
        + "; the limit is "
        + limit
        + ". It begins "
        + Excerpt.of(text)
        + ".";
  }

  private static @Nullable String segmentFault(String[] segments) {
    if (segments.length == 1) {
      return "has no '@'. An id is type@key, as in message@123.";
    }
    if (segments[0].isEmpty()) {
      return "has no type before its first '@'.";
    }
    if (!isType(segments[0])) {
      return "begins with " + Excerpt.of(segments[0]) + ", which is not a type. " + TYPE_RULE;
    }
    for (int i = 1; i < segments.length; i++) {
      if (segments[i].isEmpty()) {
        return i == segments.length - 1
            ? "has no key after its last '@'."
            : "has an empty segment. An '@' in a key is written ~40.";
      }
      String fault = Escaping.fault(segments[i]);
      if (fault != null) {
        return fault;
      }
    }
    return formFault(segments);
  }

  /**
   * Unrolled, an id is a run of types, a key, and then one target for each of those types that is a
   * link; the innermost type never is. A key may look like a type, so this takes targets off the
   * end until what is left is types and a key.
   */
  private static @Nullable String formFault(String[] segments) {
    int types = 1;
    while (types < segments.length - 1 && isType(segments[types])) {
      types++;
    }
    int targets = 0;
    for (int key = segments.length - 1; key > types; key -= 2) {
      targets++;
      if (targets >= key - 2 || !isType(segments[key - 1])) {
        return "has "
            + Excerpt.of(segments[types])
            + " where a type belongs, and is not a link either. An '@' in a key is written ~40.";
      }
      if (!isId(segments[key - 1] + '@' + Escaping.unescape(segments[key]))) {
        return "links to something that is not an id. A link escapes its target once more; make it with source.link(type, target).";
      }
    }
    return null;
  }

  /** A type and a key without escapes, as most ids are. Each row that is loaded asks this. */
  private static boolean isPlainId(String text) {
    int at = text.indexOf('@');
    if (text.length() > MAX_LENGTH || at == text.length() - 1 || !isType(text, at)) {
      return false;
    }
    for (int i = at + 1; i < text.length(); i++) {
      if (!Escaping.isPlain(text.charAt(i))) {
        return false;
      }
    }
    return true;
  }

  private static boolean isType(String text) {
    return isType(text, text.length());
  }

  private static boolean isType(String text, int length) {
    if (length < 1 || length > MAX_TYPE_LENGTH) {
      return false;
    }
    for (int i = 0; i < length; i++) {
      char c = text.charAt(i);
      if (!((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (i > 0 && c >= '0' && c <= '9'))) {
        return false;
      }
    }
    return true;
  }
}
