package dev.smartid.hibernate.internal.document;

import dev.smartid.hibernate.internal.support.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/**
 * A document as the history stores it, with its large fields apart.
 *
 * @param state the document, with a {@link LargeField} in the place of each large field
 * @param texts the JSON text of those fields, by path. One that has not been read is missing.
 */
public record SplitDocument(String state, Map<String, String> texts) {
  /** A field is large if its JSON text has more characters than this. */
  public static final int MAX_INLINE = 2_000;

  /** A field with a longer path stays in the document. */
  public static final int MAX_PATH = 255;

  /**
   * Takes the large fields out of a document.
   *
   * @param collections the layouts of its collections, by path. Any other field is one value.
   */
  public static SplitDocument of(String document, Map<String, LargeField.Layout> collections) {
    if (document.length() <= MAX_INLINE) {
      return new SplitDocument(document, Map.of());
    }
    Map<String, String> texts = new HashMap<>();
    String state =
        replaceFields(
            document,
            "",
            (path, text) -> {
              if (!isLarge(path, text)) {
                return text;
              }
              texts.put(path, text);
              LargeField.Layout layout = collections.getOrDefault(path, LargeField.Layout.VALUE);
              return Json.write(LargeField.of(text, layout).json());
            });
    return new SplitDocument(state, texts);
  }

  /** Whether {@link #of} would take a field out of a whole document. This computes no digest. */
  public static boolean hasLargeField(String document) {
    boolean[] found = {false};
    if (document.length() > MAX_INLINE) {
      replaceFields(
          document,
          "",
          (path, text) -> {
            found[0] |= isLarge(path, text);
            return "";
          });
    }
    return found[0];
  }

  private static boolean isLarge(String path, String text) {
    return text.length() > MAX_INLINE && path.length() <= MAX_PATH;
  }

  /** Whether a document has all its fields in it. */
  public static boolean isWhole(String state) {
    return !state.contains(LargeField.START); // a string would have its quotes escaped
  }

  /** The large fields that a stored document lacks, by path. */
  public static Map<String, LargeField> largeFieldsOf(String state) {
    if (isWhole(state)) {
      return Map.of();
    }
    Map<String, LargeField> fields = new TreeMap<>();
    replaceFields(
        state,
        "",
        (path, text) -> {
          if (text.startsWith(LargeField.START)) {
            fields.put(path, LargeField.parse(text));
          }
          return text;
        });
    return fields;
  }

  /** The JSON text of each field of a stored document, by path. */
  public static Map<String, String> fieldsOf(String state) {
    Map<String, String> fields = new HashMap<>();
    replaceFields(
        state,
        "",
        (path, text) -> {
          fields.put(path, text);
          return text;
        });
    return fields;
  }

  /** The paths of the fields that are large in either of two stored documents, and differ. */
  public static List<String> changedPaths(String state, String other) {
    Map<String, LargeField> first = largeFieldsOf(state);
    Map<String, LargeField> second = largeFieldsOf(other);
    return Stream.concat(first.keySet().stream(), second.keySet().stream())
        .distinct()
        .filter(path -> !Objects.equals(first.get(path), second.get(path)))
        .toList();
  }

  /** How many characters a stored document has once it is whole, roughly. */
  public static long lengthOf(String state) {
    return state.length()
        + largeFieldsOf(state).values().stream().mapToLong(LargeField::length).sum();
  }

  /** The document with each of the texts in its field. */
  public String join() {
    return texts.isEmpty() ? state : replaceFields(state, "", texts::getOrDefault);
  }

  /** The same, with null for each large field that has not been read. */
  public String joinWithNulls() {
    return isWhole(state)
        ? state
        : replaceFields(
            state, "", (path, text) -> texts.getOrDefault(path, isWhole(text) ? text : "null"));
  }

  /**
   * Gives each field of an object, and of the embeddables in it, the text that a function returns.
   */
  private static String replaceFields(String object, String prefix, BinaryOperator<String> change) {
    StringJoiner members = new StringJoiner(",", "{", "}");
    for (String member : JsonText.children(object.strip())) {
      String path = prefix + JsonText.nameOf(member);
      int start = JsonText.valueStart(member);
      String text = member.substring(start);
      members.add(
          member.substring(0, start)
              + (text.startsWith("{") && !text.startsWith(LargeField.START)
                  ? replaceFields(text, path + ".", change)
                  : change.apply(path, text)));
    }
    return members.toString();
  }
}
