package dev.smartid;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Turns a key into a segment and back. A key has one segment, and a segment one key. */
final class Escaping {
  private static final HexFormat ESCAPE = HexFormat.of().withPrefix("~").withUpperCase();
  private static final int ESCAPE_LENGTH = 3;

  private Escaping() {}

  static String escape(String key) {
    StringBuilder segment = new StringBuilder(key.length());
    for (int i = 0; i < key.length(); i = key.offsetByCodePoints(i, 1)) {
      int c = key.codePointAt(i);
      if (isPlain(c)) {
        segment.append((char) c);
      } else if (isSurrogate(c)) {
        throw new InvalidSmartIdException(
            "Key "
                + Excerpt.of(key)
                + " has an unpaired surrogate at index "
                + i
                + ", which UTF-8 cannot hold. Was the text cut in the middle of a character?");
      } else {
        ESCAPE.formatHex(segment, Character.toString(c).getBytes(UTF_8));
      }
    }
    return segment.toString();
  }

  /** Reads a segment that has no {@link #fault}. */
  static String unescape(String segment) {
    return segment.indexOf('~') < 0 ? segment : UTF_8.decode(bytes(segment)).toString();
  }

  /** Says why {@link #escape} never writes this segment, as the rest of a sentence; or null. */
  static @Nullable String fault(String segment) {
    int i = 0;
    while (i < segment.length()) {
      int c = segment.codePointAt(i);
      if (isPlain(c)) {
        i++;
      } else if (c == '~') {
        String fault =
            escapeFault(segment.substring(i, Math.min(i + ESCAPE_LENGTH, segment.length())));
        if (fault != null) {
          return fault;
        }
        i += ESCAPE_LENGTH;
      } else {
        return rawCharacterFault(c);
      }
    }
    return segment.indexOf('~') < 0 ? null : encodingFault(segment);
  }

  private static String rawCharacterFault(int c) {
    if (isSurrogate(c)) {
      return "has an unpaired surrogate. Was the text cut in the middle of a character?";
    }
    String character = Character.toString(c);
    String what = Blanks.isBlank(c) ? "blank" : c > 0x7F ? "non-ASCII character" : "character";
    return "has the unescaped "
        + what
        + " "
        + Excerpt.of(character)
        + ". Write it as "
        + escape(character)
        + ", or let SmartId.of(type, key) escape the key.";
  }

  private static @Nullable String escapeFault(String escape) {
    if (escape.length() < ESCAPE_LENGTH
        || !HexFormat.isHexDigit(escape.charAt(1))
        || !HexFormat.isHexDigit(escape.charAt(2))) {
      return "has the malformed escape "
          + Excerpt.of(escape)
          + ". An escape is '~' and two upper-case hex digits; '~' itself is ~7E.";
    }
    byte[] value = ESCAPE.parseHex(escape);
    if (isPlain(value[0])) {
      return "has the needless escape " + escape + ". Write it as '" + (char) value[0] + "'.";
    }
    String spelling = ESCAPE.formatHex(value);
    return spelling.equals(escape)
        ? null
        : "has the lower-case escape " + escape + ". Write it as " + spelling + ".";
  }

  private static @Nullable String encodingFault(String segment) {
    try {
      UTF_8.newDecoder().decode(bytes(segment));
      return null;
    } catch (CharacterCodingException e) {
      return "has escapes that are not UTF-8. Let SmartId.of(type, key) escape the key.";
    }
  }

  private static ByteBuffer bytes(String segment) {
    ByteBuffer bytes = ByteBuffer.allocate(segment.length());
    int i = 0;
    while (i < segment.length()) {
      if (segment.charAt(i) == '~') {
        bytes.put((byte) HexFormat.fromHexDigits(segment, i + 1, i + ESCAPE_LENGTH));
        i += ESCAPE_LENGTH;
      } else {
        bytes.put((byte) segment.charAt(i++));
      }
    }
    return bytes.flip();
  }

  static boolean isPlain(int c) {
    return (c >= 'a' && c <= 'z')
        || (c >= 'A' && c <= 'Z')
        || (c >= '0' && c <= '9')
        || c == '.'
        || c == '_'
        || c == '-';
  }

  private static boolean isSurrogate(int c) {
    return c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE;
  }
}
