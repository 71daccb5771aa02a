package dev.smartid.hibernate.internal.history.capture;

import dev.smartid.hibernate.internal.document.CollectionReader;
import dev.smartid.hibernate.internal.document.CollectionReader.Element;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.model.CollectionIndex;
import dev.smartid.hibernate.internal.support.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of one entity's collection. */
final class Elements {
  /** By their JSON text. A bag may have one many times. */
  private final Map<String, List<Element>> byText = new HashMap<>();

  /**
   * Of a list of entities, the elements from a document, by the text of their value. That has
   * closed the holes, so their true positions may be higher.
   */
  private final Map<String, Set<Element>> renumbered = new HashMap<>();

  /** Those that a document has. */
  static Elements of(FieldMapping.Many collection, List<?> entries) {
    Elements elements = new Elements();
    int base = collection.isOrdered() ? CollectionIndex.base(collection.attribute()) : 0;
    for (int i = 0; i < entries.size(); i++) {
      Object entry = entries.get(i);
      if (!collection.isOrdered()) {
        elements.add(new Element(collection.keyOf(entry), collection.elementOf(entry)));
      } else if (entry != null) {
        Element element = new Element(base + i, entry);
        elements.add(element);
        if (collection.element() instanceof FieldMapping.Reference reference
            && reference.type() != null) {
          elements
              .renumbered
              .computeIfAbsent(valueOf(element), absent -> new LinkedHashSet<>())
              .add(element);
        }
      }
    }
    return elements;
  }

  Elements copy() {
    Elements copy = new Elements();
    byText.forEach((text, same) -> copy.byText.put(text, new ArrayList<>(same)));
    renumbered.forEach((text, same) -> copy.renumbered.put(text, new LinkedHashSet<>(same)));
    return copy;
  }

  /** The collection's value in a document. */
  List<@Nullable Object> encode(FieldMapping.Many collection) {
    if (renumbered.isEmpty()) {
      return CollectionReader.arrange(collection, stream().toList());
    }
    // An element that has filled a hole shares its position with the one that follows it.
    return stream()
        .filter(each -> each.value() != null)
        .sorted(
            Comparator.comparingLong(
                    (Element each) -> each.index() instanceof Number index ? index.longValue() : 0)
                .thenComparing(
                    each -> renumbered.getOrDefault(valueOf(each), Set.of()).contains(each)))
        .<@Nullable Object>map(Element::value)
        .toList();
  }

  private Stream<Element> stream() {
    return byText.values().stream().flatMap(List::stream);
  }

  void add(Element element) {
    byText.computeIfAbsent(textOf(element), absent -> new ArrayList<>(1)).add(element);
  }

  void remove(Element element) {
    if (!renumbered.isEmpty()) {
      Optional.ofNullable(renumbered.get(valueOf(element))).ifPresent(same -> same.remove(element));
    }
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
  Element find(Element queued, boolean complete) {
    if (byText.containsKey(textOf(queued))) {
      return queued;
    }
    Set<Element> moved = renumbered.getOrDefault(valueOf(queued), Set.of());
    if (!moved.isEmpty()) {
      return moved.iterator().next();
    }
    return stream()
        .filter(
            held ->
                fits(held.value(), queued.value(), complete)
                    && fits(held.index(), queued.index(), complete))
        .findFirst()
        .orElse(queued);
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

  private static String valueOf(Element element) {
    return Json.write(element.value());
  }

  private static String textOf(Element element) {
    return Json.write(Arrays.asList(element.index(), element.value()));
  }
}
