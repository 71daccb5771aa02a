package dev.smartid.hibernate.internal.support;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns maps, lists, strings, numbers and booleans into JSON and back. */
public final class Json {
  /** Whatever a row could store must read back, so the parser's limits on length are off. */
  private static final JSON JSON_MAPPER =
      JSON.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxStringLength(Integer.MAX_VALUE)
                          .maxNumberLength(Integer.MAX_VALUE)
                          .build())
                  .build())
          .enable(JSON.Feature.WRITE_NULL_PROPERTIES, JSON.Feature.USE_BIG_DECIMAL_FOR_FLOATS)
          .build();

  private Json() {}

  public static String write(@Nullable Object value) {
    try {
      return JSON_MAPPER.asString(value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Map<String, @Nullable Object> read(String document) {
    try {
      return new LinkedHashMap<>(JSON_MAPPER.mapFrom(document));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads an object whose members are all lists of strings, in the order that it has them. */
  public static Map<String, List<String>> readLists(String document) {
    Map<String, List<String>> lists = new LinkedHashMap<>();
    read(document)
        .forEach(
            (name, list) ->
                lists.put(
                    name, ((List<?>) requireNonNull(list)).stream().map(String::valueOf).toList()));
    return lists;
  }
}
