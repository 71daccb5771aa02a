package dev.smartid.hibernate;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.support.Json;
import java.math.BigDecimal;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Writes the data of a tag link as JSON. Equal data makes equal text, so it is no change. */
final class LinkData {
  private static final int MAX_DEPTH = 32;

  private int size;

  private LinkData() {}

  static String write(Map<String, ?> data) {
    requireNonNull(data, "data must not be null");
    String json = Json.write(new LinkData().plain("data", data, 0));
    checkSize(json.length());
    return json;
  }

  private @Nullable Object plain(String path, @Nullable Object value, int depth) {
    size += value instanceof CharSequence text ? text.length() + 1 : 1;
    checkSize(size);
    if (depth > MAX_DEPTH) {
      throw new IllegalArgumentException(
          "A tag link's data is nested more than %d deep. Does it contain itself?"
              .formatted(MAX_DEPTH));
    }
    if (value instanceof Map<?, ?> map) {
      Map<String, @Nullable Object> members = new TreeMap<>();
      map.forEach(
          (name, member) ->
              members.put(String.valueOf(name), plain(path + "." + name, member, depth + 1)));
      return members;
    }
    if (value instanceof Collection<?> elements) {
      List<@Nullable Object> all = new ArrayList<>();
      elements.forEach(element -> all.add(plain(path, element, depth + 1)));
      return all;
    }
    if (value == null || value instanceof Boolean) {
      return value;
    }
    if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
      return new BigDecimal(number.toString());
    }
    if (value instanceof Enum<?> constant) {
      return constant.name();
    }
    if (value instanceof CharSequence
        || value instanceof SmartId
        || value instanceof UUID
        || value instanceof TemporalAccessor) {
      return value.toString();
    }
    throw new IllegalArgumentException(
        "JSON has no form for the %s in a tag link's %.100s. Pass text, finite numbers, booleans, maps and collections."
            .formatted(value.getClass().getSimpleName(), path));
  }

  private static void checkSize(int characters) {
    if (characters > TagLink.MAX_DATA) {
      throw new IllegalArgumentException(
          "A tag link's data is longer than %d characters of JSON. Keep it in an entity of your own."
              .formatted(TagLink.MAX_DATA));
    }
  }
}
