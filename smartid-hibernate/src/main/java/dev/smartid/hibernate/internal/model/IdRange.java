package dev.smartid.hibernate.internal.model;

import dev.smartid.SmartId;

/** The ids between two texts, byte by byte. Neither text is an id itself. */
public record IdRange(String after, String before) {
  /** Sorts after every character of an id. */
  private static final char HIGHEST = 0x7f;

  /** Sorts before every character of an id, and after the blanks that a collation pads with. */
  private static final String LOWEST = " !";

  /** The range that holds one id. */
  static IdRange around(SmartId id) {
    String text = id.toString();
    int last = text.length() - 1;
    return new IdRange(
        text.substring(0, last) + (char) (text.charAt(last) - 1) + HIGHEST, text + LOWEST);
  }

  /** The range of the links of one type from an entity. */
  public static IdRange ofLinks(String type, SmartId source) {
    String prefix = type + '@' + source + '@';
    return new IdRange(prefix, prefix + HIGHEST);
  }
}
