package dev.smartid.hibernate.internal.document;

import java.util.ArrayList;
import java.util.List;

/**
 * Takes JSON text apart without parsing its values, which would change how numbers are written. The
 * pieces join to the same text again.
 */
final class JsonText {
  private JsonText() {}

  /** The elements of an array, or the members of an object, each with its name. */
  static List<String> children(String json) {
    List<String> children = new ArrayList<>();
    int end = json.length() - 1;
    int start = 1;
    int depth = 0;
    for (int i = start; i < end; i++) {
      char c = json.charAt(i);
      if (c == '"') {
        i = closingQuote(json, i);
      } else if (c == '[' || c == '{') {
        depth++;
      } else if (c == ']' || c == '}') {
        depth--;
      } else if (c == ',' && depth == 0) {
        children.add(json.substring(start, i));
        start = i + 1;
      }
    }
    if (start < end) {
      children.add(json.substring(start, end));
    }
    return children;
  }

  /** The name of an object's member. */
  static String nameOf(String member) {
    int quote = member.indexOf('"');
    return member.substring(quote + 1, closingQuote(member, quote));
  }

  /** Where the value of an object's member begins. */
  static int valueStart(String member) {
    return member.indexOf(':', closingQuote(member, member.indexOf('"'))) + 1;
  }

  private static int closingQuote(String json, int opening) {
    int i = opening + 1;
    while (json.charAt(i) != '"') {
      i += json.charAt(i) == '\\' ? 2 : 1;
    }
    return i;
  }
}
