package dev.smartid.hibernate.internal.document;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.model.FieldAnnotations;
import dev.smartid.hibernate.internal.orm.CompactListType;
import jakarta.persistence.MapKey;
import jakarta.persistence.OrderBy;
import jakarta.persistence.metamodel.PluralAttribute;
import java.lang.annotation.Annotation;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.hibernate.Hibernate;
import org.hibernate.metamodel.CollectionClassification;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.EntityIdentifierMapping;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.ModelPartContainer;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.type.CustomCollectionType;
import org.jspecify.annotations.Nullable;

/** Builds a plain Java collection of the kind, and in the order, that an attribute declares. */
public final class PlainCollection {
  private final PluralAttributeMapping attribute;
  private final CollectionClassification kind;

  public PlainCollection(PluralAttributeMapping attribute) {
    this.attribute = attribute;
    this.kind =
        attribute.getCollectionDescriptor().getCollectionSemantics().getCollectionClassification();
  }

  public boolean isMap() {
    return kind.toJpaClassification() == PluralAttribute.CollectionType.MAP;
  }

  /**
   * Takes the elements of a list or set, or the entities of a map with {@code @MapKey}. An undo
   * fills a managed collection with the result before any row is written, so the database cannot
   * apply an {@code @OrderBy} for it.
   */
  public Object of(List<@Nullable Object> elements) {
    List<@Nullable Object> ordered = new ArrayList<>(elements);
    OrderBy orderBy = annotation(OrderBy.class);
    if (orderBy != null) {
      ordered.sort(comparator(orderBy.value()));
    }
    if (isMap()) {

      List<@Nullable Object> keys = new ArrayList<>();
      ordered.forEach(element -> keys.add(mapKeyOf(element)));
      return map(keys, ordered);
    }
    return collect(ordered);
  }

  /** The key under which a map with {@code @MapKey} has an entity. */
  public @Nullable Object mapKeyOf(@Nullable Object element) {
    return valueAt(element, requireNonNull(annotation(MapKey.class)).name());
  }

  Object map(List<@Nullable Object> keys, List<@Nullable Object> values) {
    Map<@Nullable Object, @Nullable Object> map =
        isCustom()
            ? custom()
            : kind == CollectionClassification.SORTED_MAP
                ? new TreeMap<>(sorting())
                : new LinkedHashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      map.put(keys.get(i), values.get(i));
    }
    return map;
  }

  private Object collect(List<@Nullable Object> elements) {
    if (attribute.getCollectionDescriptor().isArray()) {
      Class<?> type =
          attribute.getPropertyAccess().getGetter().getReturnTypeClass().getComponentType();
      Object array = Array.newInstance(type, elements.size());
      IntStream.range(0, elements.size())
          .filter(i -> elements.get(i) != null)
          .forEach(i -> Array.set(array, i, elements.get(i)));
      return array;
    }
    if (isCustom()) {
      Collection<@Nullable Object> own = custom();
      own.addAll(elements);
      return own;
    }
    if (kind.toJpaClassification() != PluralAttribute.CollectionType.SET) {
      return elements;
    }
    Set<@Nullable Object> set =
        kind == CollectionClassification.SORTED_SET
            ? new TreeSet<>(sorting())
            : new LinkedHashSet<>();
    set.addAll(elements);
    return set;
  }

  /**
   * Follows an {@code @OrderBy} such as {@code "price desc, name"}. Text sorts as Java sorts it.
   */
  private Comparator<@Nullable Object> comparator(String orderBy) {
    List<Comparator<@Nullable Object>> items = new ArrayList<>();
    for (String item : orderBy.split(",", -1)) {
      List<String> words = List.of(item.strip().split("\\s+", -1));
      String path = words.get(0).matches("(?i)asc|desc") ? "" : words.get(0);
      Comparator<@Nullable Object> next =
          (first, second) -> compare(valueAt(first, path), valueAt(second, path));
      items.add(words.stream().anyMatch("desc"::equalsIgnoreCase) ? next.reversed() : next);
    }
    return items.stream().reduce(Comparator::thenComparing).orElseThrow();
  }

  /** The value at a path of attributes. The empty path is an entity's id, or a value itself. */
  private @Nullable Object valueAt(@Nullable Object element, String path) {
    ModelPart part = attribute.getElementDescriptor();
    Object value = element;
    for (String name : path.isEmpty() ? List.<String>of() : List.of(path.split("\\.", -1))) {
      if (part instanceof EntityValuedModelPart entity) {
        part = entity.getEntityMappingType(); // a to-one answers with itself for its target's id
      }
      part =
          value != null && part instanceof ModelPartContainer container
              ? container.findSubPart(name, null)
              : null;
      if (part instanceof EntityIdentifierMapping id) { // an attribute too, but outside the state
        value = id.getIdentifier(value);
      } else if (part instanceof AttributeMapping next) {
        value = next.getValue(Hibernate.unproxy(value));
      } else {
        return null;
      }
    }
    return value != null && part instanceof EntityValuedModelPart entity
        ? entity.getEntityMappingType().getIdentifierMapping().getIdentifier(value)
        : value;
  }

  @SuppressWarnings("unchecked") // both are values of one attribute
  private static int compare(@Nullable Object first, @Nullable Object second) {
    if (first instanceof Comparable<?> && second != null) {
      return ((Comparable<Object>) first).compareTo(second);
    }
    return Boolean.compare(first == null, second == null);
  }

  @SuppressWarnings("unchecked") // the application's comparator for these elements
  private Comparator<@Nullable Object> sorting() {
    return (Comparator<@Nullable Object>)
        attribute.getCollectionDescriptor().getSortingComparator();
  }

  private boolean isCustom() {
    return attribute.getCollectionDescriptor().getCollectionType()
            instanceof CustomCollectionType type
        && !(type.getUserType() instanceof CompactListType);
  }

  /** An empty collection of the application's own type. */
  @SuppressWarnings({
    "unchecked",
    "TypeParameterUnusedInFormals"
  }) // a map or not, as its classification says
  private <T> T custom() {
    return (T) attribute.getCollectionDescriptor().getCollectionType().instantiate(-1);
  }

  private <A extends Annotation> @Nullable A annotation(Class<A> type) {
    return FieldAnnotations.find(
        attribute.getDeclaringType().getJavaType().getJavaTypeClass(),
        attribute.getAttributeName(),
        type);
  }
}
