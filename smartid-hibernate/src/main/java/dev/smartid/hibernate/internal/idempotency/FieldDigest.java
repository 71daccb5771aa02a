package dev.smartid.hibernate.internal.idempotency;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.model.FieldAnnotations;
import dev.smartid.hibernate.internal.model.Keys;
import dev.smartid.hibernate.internal.orm.ManagedEntities;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OneToOne;
import java.lang.annotation.Annotation;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.Hibernate;
import org.hibernate.engine.spi.CascadingActions;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.BasicValuedModelPart;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.EntityMappingType;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.metamodel.mapping.ManagedMappingType;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.jspecify.annotations.Nullable;

/**
 * Digests one field of a new entity, with the embeddables, collections and new entities inside it.
 * This is a stored format.
 */
final class FieldDigest {
  private static final int DIGITS = 32;

  private final SharedSessionContractImplementor session;
  private final ComparedFields compared;
  private final Coverage coverage;
  private final SealedValues sealed;
  private final boolean persisted;

  /** The entities that the walk is inside of. */
  private final Set<Object> open = Collections.newSetFromMap(new IdentityHashMap<>());

  /**
   * How many shared entities the walk is inside of. They can be reached by very many paths, so it
   * stops at the second, and visits each of those once afterwards.
   */
  private int sharedDepth;

  private IdentityHashMap<Object, Path> distant = new IdentityHashMap<>();

  /** The way to a field. An association that recurs, as in a tree, counts once. */
  private record Path(String text, AttributeMapping field, @Nullable Path parent) {
    Path to(AttributeMapping next) {
      for (Path step = this; step != null; step = step.parent) {
        if (step.field.equals(next)) {
          return step;
        }
      }
      return new Path(text + "." + next.getAttributeName(), next, this);
    }
  }

  /**
   * Prepares one digest.
   *
   * @param persisted whether the entity and its parts have been persisted, but not inserted
   */
  FieldDigest(
      SharedSessionContractImplementor session,
      ComparedFields compared,
      Coverage coverage,
      SealedValues sealed,
      boolean persisted) {
    this.session = session;
    this.compared = compared;
    this.coverage = coverage;
    this.sealed = sealed;
    this.persisted = persisted;
  }

  String of(SmartId key, Object entity, AttributeMapping field, @Nullable Object value) {
    Path path = new Path(field.getAttributeName(), field, null);
    if (value != null
        && field instanceof BasicValuedModelPart basic
        && (coverage.isComplete() || ValueText.spells(value.getClass()))
        && SealedValues.isNeededFor(basic.getJdbcMapping(), value)) {
      return sealed.seal(path.text, basic.getJdbcMapping(), value);
    }
    open.add(entity);
    List<@Nullable String> texts = new ArrayList<>();
    texts.add(key.toString());
    texts.add(text(path, field, value));
    texts.addAll(distantEntities());
    return ValueText.digest(texts).substring(0, DIGITS);
  }

  /** Goes outwards step by step, so that the order within a set does not matter. */
  private List<String> distantEntities() {
    List<String> texts = new ArrayList<>();
    Set<Object> visited = Collections.newSetFromMap(new IdentityHashMap<>());
    while (!distant.isEmpty()) {
      IdentityHashMap<Object, Path> step = distant;
      distant = new IdentityHashMap<>();
      step.forEach(
          (other, path) -> {
            if (visited.add(other)) {
              texts.add(entity(path, other, 1));
            }
          });
    }
    Collections.sort(texts);
    return texts;
  }

  /** Takes the path's field, or the key or element of its collection. */
  private @Nullable String text(Path path, ModelPart part, @Nullable Object value) {
    if (part instanceof PluralAttributeMapping plural) {
      return collection(path, plural, value);
    }
    // Hibernate stores null and empty alike.
    if (part instanceof EmbeddableValuedModelPart embedded) {
      return ValueText.digest(content(path, Keys.typeOf(embedded), value));
    }
    if (value == null) {
      return null;
    }
    if (part instanceof EntityValuedModelPart reference) {
      return reference(path, reference.getEntityMappingType(), value);
    }
    if (!(part instanceof BasicValuedModelPart basic)) {
      return null;
    }
    JdbcMapping mapping = basic.getJdbcMapping();
    return coverage.isComplete() && SealedValues.isNeededFor(mapping, value)
        ? sealed.seal(path.text, mapping, value)
        : BasicText.of(mapping, value, coverage.isComplete());
  }

  private List<String> content(Path path, ManagedMappingType type, @Nullable Object value) {
    List<String> texts = new ArrayList<>();
    for (ComparedFields.Field field : compared.of(type)) {
      Path inner = path.to(field.attribute());
      String text =
          coverage.includes(inner.text, field) && value != null
              ? text(inner, field.attribute(), field.valueIn(value))
              : null;
      if (text != null) {
        texts.add(field.name());
        texts.add(text);
      }
    }
    return texts;
  }

  /** An entity that is created along counts by its content, as its id may be new in each call. */
  private @Nullable String reference(Path path, EntityMappingType type, Object value) {
    if (Hibernate.isInitialized(value)) {
      Object other = Hibernate.unproxy(value);
      if (open.contains(other)) {
        return null;
      }
      if (isCreatedAlong(path.field, other)) {
        return created(path, other);
      }
    }
    Object id = session.getFactory().getPersistenceUnitUtil().getIdentifier(value);
    Object columns =
        id == null || ManagedEntities.isDelayedId(id)
            ? null
            : Keys.keyOf(type.getIdentifierMapping(), id);
    return columns == null
        ? null
        : ValueText.digest(KeyColumns.valuesOf(columns).stream().map(String::valueOf).toList());
  }

  private @Nullable String created(Path path, Object other) {
    if (sharedDepth == 0) {
      return entity(
          path, other, !cascades(path.field) || has(path.field, ManyToMany.class) ? 1 : 0);
    }
    if (sharedDepth > 1 || !coverage.isComplete()) {
      return null;
    }
    distant.merge(
        other, path, (first, second) -> first.text.compareTo(second.text) <= 0 ? first : second);
    return entity(path, other, 2);
  }

  private String entity(Path path, Object other, int depth) {
    int outerDepth = sharedDepth;
    sharedDepth = depth;
    open.add(other);
    EntityMappingType type = session.getEntityPersister(null, other);
    List<String> texts = content(path, type, other);
    if (type.getRootEntityDescriptor().hasSubclasses()
        && coverage.includes(path.text + ".class", null)) {
      texts.add(other.getClass().getSimpleName());
    }
    open.remove(other);
    sharedDepth = outerDepth;
    return ValueText.digest(texts);
  }

  /** A retry's part may have an id of its own choosing, which the first call has stored by now. */
  private boolean isCreatedAlong(AttributeMapping field, Object other) {
    boolean part = cascades(field) && (has(field, OneToMany.class) || has(field, OneToOne.class));
    EntityEntry entry = session.getPersistenceContextInternal().getEntry(other);
    if (entry != null) {
      return part && persisted && !entry.isExistsInDatabase();
    }
    return part
        || ManagedEntities.isTransient(session.getEntityPersister(null, other), other, session);
  }

  private static boolean cascades(AttributeMapping field) {
    return field.getAttributeMetadata().getCascadeStyle().doCascade(CascadingActions.PERSIST);
  }

  private static boolean has(AttributeMapping field, Class<? extends Annotation> annotation) {
    return FieldAnnotations.has(
        field.getDeclaringType().getJavaType().getJavaTypeClass(),
        field.getAttributeName(),
        annotation);
  }

  private @Nullable String collection(
      Path path, PluralAttributeMapping plural, @Nullable Object value) {
    if (!Hibernate.isInitialized(value)) {
      return null;
    }
    List<String> items = new ArrayList<>();
    if (value instanceof Map<?, ?> map) {
      map.forEach(
          (index, element) ->
              items.add(
                  ValueText.digest(
                      Arrays.asList(
                          text(path, plural.getIndexDescriptor(), index),
                          text(path, plural.getElementDescriptor(), element)))));
    } else if (value != null && value.getClass().isArray()) {
      for (int i = 0; i < Array.getLength(value); i++) {
        items.add(String.valueOf(text(path, plural.getElementDescriptor(), Array.get(value, i))));
      }
    } else if (value instanceof Collection<?> elements) {
      elements.forEach(
          element -> items.add(String.valueOf(text(path, plural.getElementDescriptor(), element))));
    }
    if (value instanceof Map<?, ?> || plural.getIndexDescriptor() == null) {
      Collections.sort(items);
    }
    return items.isEmpty() ? null : ValueText.digest(items);
  }
}
