package dev.smartid.hibernate.internal.undo;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.document.CollectionReader;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.model.IdValues;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.hibernate.JDBCException;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Gives equal values of one entity the same JSON, so that {@code equals} can compare them. Stored
 * texts differ where a column's scale has changed, an embeddable has gained a field, or a converter
 * encrypts with a random salt.
 */
final class EqualValues {
  private final SessionImplementor session;

  /** For each mapping, the JSON that stands for each stored value that has been seen. */
  private final IdentityHashMap<FieldMapping, Map<Object, Object>> byStored =
      new IdentityHashMap<>();

  private final IdentityHashMap<FieldMapping, Map<Object, Object>> byMeaning =
      new IdentityHashMap<>();

  EqualValues(SessionImplementor session) {
    this.session = session;
  }

  /** The first of equal values stands for all. */
  @Nullable Object of(FieldMapping mapping, @Nullable Object json) {
    if (json == null) {
      return null;
    }
    if (mapping instanceof FieldMapping.Embedded embedded && json instanceof Map<?, ?> stored) {
      Map<@Nullable Object, @Nullable Object> members = new LinkedHashMap<>(stored);
      embedded.members().stream()
          .filter(member -> !(member.field() instanceof FieldMapping.Inverse))
          .forEach(
              member -> members.put(member.name(), of(member.field(), stored.get(member.name()))));
      return members;
    }
    if (mapping instanceof FieldMapping.Many many && json instanceof List<?> stored) {
      List<@Nullable Object> entries = new ArrayList<>(stored.size());
      for (Object entry : stored) {
        Object element = of(many.element(), many.elementOf(entry));
        entries.add(
            many.hasEntries()
                ? CollectionReader.entry(
                    of(requireNonNull(many.index()), many.keyOf(entry)), element)
                : element);
      }
      return entries;
    }
    return mapping instanceof FieldMapping.Value value
            && (json instanceof Number || isEncoded(value))
        ? representative(value, json)
        : json;
  }

  private static boolean isEncoded(FieldMapping.Value value) {
    return !(value instanceof FieldMapping.Basic basic) || IdValues.needsDecoding(basic.mapping());
  }

  /** Decodes only once there are two stored values to compare, as that can take a select. */
  private Object representative(FieldMapping.Value mapping, Object json) {
    Map<Object, Object> seen = byStored.computeIfAbsent(mapping, absent -> new HashMap<>());
    if (!seen.isEmpty() && !seen.containsKey(json)) {
      Map<Object, Object> meanings = byMeaning.computeIfAbsent(mapping, absent -> new HashMap<>());
      if (meanings.isEmpty()) {
        seen.keySet().forEach(first -> meanings.put(meaningOf(mapping, first), first));
      }
      seen.put(json, meanings.computeIfAbsent(meaningOf(mapping, json), absent -> json));
    }
    return seen.computeIfAbsent(json, first -> first);
  }

  /** Only values whose {@code equals} is known to see all of their content are decoded. */
  private Object meaningOf(FieldMapping.Value mapping, Object json) {
    if (json instanceof Number) {
      return new BigDecimal(json.toString()).stripTrailingZeros();
    }
    Object value;
    try {
      value = mapping.decode(json, session);
    } catch (JDBCException failed) {
      throw failed;
    } catch (RuntimeException unfit) {
      value = null; // which is reported if the value is needed
    }
    if (value instanceof byte[] bytes) {
      return ByteBuffer.wrap(bytes);
    }
    boolean comparable =
        value != null
            && (value.getClass().isRecord()
                || (value.getClass().getName().startsWith("java.")
                    && !(value instanceof Collection<?> || value instanceof Map<?, ?>)));
    return comparable ? requireNonNull(value) : List.of(json);
  }
}
