package dev.smartid.hibernate.internal.history.capture;

import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.store.Documents;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A place in a document that holds a value or a collection.
 *
 * @param path the names of the embeddables that it is in, and then its own
 * @param formerNames what {@code @RenamedFrom} says
 */
record DocumentField(List<String> path, List<String> formerNames, FieldMapping mapping) {
  static Stream<DocumentField> of(DocumentSchema schema) {
    return Stream.concat(
        schema.positions().entrySet().stream()
            .map(each -> new DocumentField(List.of(each.getKey()), List.of(), each.getValue())),
        of(List.of(), schema.members()));
  }

  static Stream<DocumentField> of(List<String> outer, List<FieldMapping.Member> members) {
    return members.stream()
        .flatMap(
            member -> {
              List<String> path = Stream.concat(outer.stream(), Stream.of(member.name())).toList();
              return member.field() instanceof FieldMapping.Embedded embedded
                  ? of(path, embedded.members())
                  : Stream.of(new DocumentField(path, member.formerNames(), member.field()));
            });
  }

  /** A document from before the field was added lacks it. */
  boolean isIn(Map<?, ?> document) {
    Object json = document;
    for (String name : path) {
      if (json instanceof Map<?, ?> members && !members.containsKey(name)) {
        return false;
      }
      json = Documents.membersOf(json).get(name);
    }
    return true;
  }

  /** Its value, without the parts that are not versioned today. */
  @Nullable Object valueIn(Map<?, ?> document) {
    Object json = document;
    for (String name : path) {
      json = Documents.membersOf(json).get(name);
    }
    return mapping.select(json);
  }

  /** Gives a document the value that another has, and leaves the field out if that has none. */
  void copy(Map<?, ?> from, Map<String, @Nullable Object> to) {
    copy(from, to, 0);
  }

  private void copy(Map<?, ?> from, Map<String, @Nullable Object> holder, int depth) {
    String name = path.get(depth);
    if (depth + 1 < path.size()) {
      Map<String, @Nullable Object> inner = new LinkedHashMap<>();
      Documents.membersOf(holder.get(name)).forEach((key, value) -> inner.put((String) key, value));
      copy(from, inner, depth + 1);
      holder.put(name, inner.values().stream().allMatch(Objects::isNull) ? null : inner);
    } else if (isIn(from)) {
      holder.put(name, valueIn(from));
    } else {
      holder.remove(name);
    }
  }
}
