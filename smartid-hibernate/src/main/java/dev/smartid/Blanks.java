package dev.smartid;

/** Blanks as pasted text has them. {@link String#strip()} would keep the no-break spaces. */
final class Blanks {
  private static final int NEXT_LINE = 0x85;

  private Blanks() {}

  static boolean isBlank(int c) {
    return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == NEXT_LINE;
  }

  static String strip(String text) {
    int start = 0;
    int end = text.length();
    while (start < end && isBlank(text.charAt(start))) {
      start++;
    }
    while (start < end && isBlank(text.charAt(end - 1))) {
      end--;
    }
    return text.substring(start, end);
  }
}
