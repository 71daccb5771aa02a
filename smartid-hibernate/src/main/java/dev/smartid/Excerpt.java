package dev.smartid;

import java.util.HexFormat;

/** Quotes untrusted text for a message: short, on one line, and with nothing invisible in it. */
final class Excerpt {
  private static final int MAX_SHOWN = 64;
  private static final HexFormat HEX = HexFormat.of().withUpperCase();

  private Excerpt() {}

  static String of(String text) {
    StringBuilder shown = new StringBuilder();
    int i = 0;
    while (i < text.length() && shown.length() < MAX_SHOWN) {
      int c = text.codePointAt(i);
      if (isVisible(c)) {
        shown.appendCodePoint(c);
      } else {
        for (char unit : Character.toChars(c)) {
          shown.append("\\u").append(HEX.toHexDigits(unit));
        }
      }
      i += Character.charCount(c);
    }
    return "'" + shown + (i < text.length() ? "...'" : "'");
  }

  private static boolean isVisible(int c) {
    return switch (Character.getType(c)) {
      case Character.CONTROL, Character.FORMAT, Character.SURROGATE -> false;
      default -> c == ' ' || !Blanks.isBlank(c);
    };
  }
}
