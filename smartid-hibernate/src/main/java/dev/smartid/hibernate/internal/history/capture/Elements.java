package dev.smartid.hibernate.internal.history.capture;

import dev.smartid.hibernate.internal.document.CollectionReader.Element;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.model.CollectionIndex;
import dev.smartid.hibernate.internal.support.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of one entity's collection. */
final class Elements {
  /** By their JSON text. A bag may have one many times. */
  private final Map<String, List<Element>> byText = new HashMap<>();

  /** Those that a document has. */
  static Elements of(FieldMapping.Many collection, List<?> entries) {
    Elements elements = new Elements();
    int base = collection.isOrdered() ? CollectionIndex.base(collection.attribute()) : 0;
    for (int i = 0; i < entries.size(); i++) {
      Object entry = entries.get(i);
      if (!collection.isOrdered()) {
        elements.add(new Element(collection.keyOf(entry), collection.elementOf(entry)));
      } else if (entry != null) {
        elements.add(new Element(base + i, entry));
      }
    }
    return elements;
  }

  Elements copy() {
    Elements copy = new Elements();
    byText.forEach((text, same) -> copy.byText.put(text, new ArrayList<>(same)));
    return copy;
  }

  Stream<Element> stream() {
    return byText.values().stream().flatMap(List::stream);
  }

  void add(Element element) {
    byText.computeIfAbsent(textOf(element), absent -> new ArrayList<>(1)).add(element);
  }

  void remove(Element element) {
    byText.computeIfPresent(
        textOf(element),
        (text, same) -> {
          same.remove(same.size() - 1);
          return same.isEmpty() ? null : same;
        });
  }

  /**
   * The element that a queued one stands for, or else that one itself. A document may spell it
   * otherwise, and closes the holes in a list of entities.
   *
   * @param complete false if it has null for the columns that its trigger has not kept
   */
  Element find(FieldMapping.Many collection, Element queued, boolean complete) {
    if (byText.containsKey(textOf(queued))) {
      return queued;
    }
    Predicate<Element> hasValue = held -> fits(held.value(), queued.value(), complete);
    return first(hasValue.and(held -> fits(held.index(), queued.index(), complete)))
        .or(
            () ->
                collection.isOrdered() && collection.element() instanceof FieldMapping.Reference
                    ? first(hasValue)
                    : Optional.empty())
        .orElse(queued);
  }

  private Optional<Element> first(Predicate<Element> test) {
    return stream().filter(test).findFirst();
  }

  private static boolean fits(@Nullable Object held, @Nullable Object queued, boolean complete) {
    if (!complete && queued instanceof Map<?, ?> members) {
      return members.entrySet().stream()
          .allMatch(
              member ->
                  fits(Documents.membersOf(held).get(member.getKey()), member.getValue(), false));
    }
    return (!complete && queued == null) || Documents.isSame(held, queued);
  }

  private static String textOf(Element element) {
    return Json.write(Arrays.asList(element.index(), element.value()));
  }
}
