package dev.smartid.compatibility;

import static java.util.stream.Collectors.joining;

import dev.smartid.SmartIdException;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.Change;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Erasure;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.SmartTag;
import dev.smartid.hibernate.TagLink;
import dev.smartid.hibernate.TrashEntry;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EntityManager;
import java.lang.reflect.Field;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.hibernate.Hibernate;

/**
 * Writes an answer as one line. It lists the parts of the library's types by hand, so that a part
 * that is added later, or another wording of a message, changes no line.
 */
@SuppressWarnings("JavaUtilDate")
final class AnswerText {
  private final SmartSession smart;

  /** Whether an entity's fields are being written, in which other entities are only named. */
  private boolean nested;

  AnswerText(EntityManager em) {
    smart = SmartSession.of(em);
  }

  String of(Callable<Object> answer) {
    try {
      return text(answer.call());
    } catch (SmartIdException e) {
      return "throws " + e.getClass().getSimpleName();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  private String text(Object value) throws SQLException {
    if (value == null) {
      return "null";
    } else if (value instanceof Optional<?> optional) {
      return optional.isPresent() ? text(optional.get()) : "none";
    } else if (value instanceof EntityVersion v) {
      return parts(v.change(), v.at(), v.actor(), v.reason(), v.status(), v.kind(), v.json());
    } else if (value instanceof Change change) {
      return change.path() + ": " + text(change.before()) + " -> " + text(change.after());
    } else if (value instanceof TrashEntry<?> e) {
      return parts(e.id(), e.at(), e.actor(), e.reason(), e.root(), Set.copyOf(e.wentWith()));
    } else if (value instanceof Erasure e) {
      return parts(e.kind(), e.type(), e.id(), e.fields(), e.at(), e.actor(), e.reason());
    } else if (value instanceof SmartTag tag) {
      return parts(tag.id(), tag.name(), tag.color(), tag.description());
    } else if (value instanceof TagLink link) {
      return parts(link.entity(), link.tag().name(), link.data());
    } else if (value instanceof Labelled entity) {
      return nested ? reference(entity) : fields(Hibernate.unproxy(entity));
    } else if (value.getClass().isAnnotationPresent(Embeddable.class)) {
      return fields(value);
    } else if (value instanceof Map<?, ?> map) {
      return sorted(map.entrySet());
    } else if (value instanceof Map.Entry<?, ?> entry) {
      return text(entry.getKey()) + "=" + text(entry.getValue());
    } else if (value instanceof Set<?> set) {
      return sorted(set);
    } else if (value instanceof Collection<?> list) {
      return texts(list).toList().toString();
    }
    return basic(value);
  }

  private static String basic(Object value) throws SQLException {
    if (value instanceof Blob blob) {
      return Arrays.toString(blob.getBytes(1, (int) blob.length()));
    } else if (value instanceof Clob clob) {
      return clob.length() == 0 ? "" : clob.getSubString(1, (int) clob.length());
    } else if (value instanceof Calendar calendar) {
      return calendar.toInstant().toString();
    } else if (value instanceof TimeZone zone) {
      return zone.getID();
    } else if (value.getClass().isArray()) {
      return Arrays.deepToString(new Object[] {value});
    }
    return Pattern.compile("\\p{Cntrl}")
        .matcher(value.toString())
        .replaceAll(control -> "<" + (int) control.group().charAt(0) + ">");
  }

  /** The label shows which version of the target a reference leads to. */
  private String reference(Labelled target) {
    boolean hasId = Hibernate.getClass(target).isAnnotationPresent(SmartEntity.class);
    return (hasId ? smart.idOf(target) : Hibernate.getClass(target).getSimpleName())
        + "("
        + target.label()
        + ")";
  }

  private String fields(Object instance) {
    boolean outer = nested;
    nested = true;
    Map<String, String> values = new TreeMap<>();
    for (Class<?> type = instance.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!field.isSynthetic()) {
          field.setAccessible(true);
          values.put(field.getName(), of(() -> field.get(instance)));
        }
      }
    }
    nested = outer;
    values.values().removeIf("null"::equals);
    return instance.getClass().getSimpleName() + values;
  }

  private String parts(Object... parts) {
    return texts(Arrays.asList(parts)).collect(joining(" | ", "(", ")"));
  }

  private String sorted(Collection<?> values) {
    return texts(values).sorted().toList().toString();
  }

  private Stream<String> texts(Collection<?> values) {
    return values.stream().map(value -> of(() -> value));
  }
}
