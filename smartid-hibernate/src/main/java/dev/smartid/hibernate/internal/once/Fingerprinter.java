package dev.smartid.hibernate.internal.once;

import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.model.Derivation;
import dev.smartid.hibernate.internal.model.FieldAnnotations;
import dev.smartid.hibernate.internal.model.Keys;
import dev.smartid.hibernate.internal.sql.KeyColumns;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OneToOne;
import java.lang.annotation.Annotation;
import java.sql.Blob;
import java.sql.Clob;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.hibernate.Hibernate;
import org.hibernate.action.internal.DelayedPostInsertIdentifier;
import org.hibernate.engine.internal.ForeignKeys;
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
import org.hibernate.type.CustomType;
import org.hibernate.type.descriptor.java.JavaType;
import org.jspecify.annotations.Nullable;

/** Takes the {@link Fingerprint} of one entity, and compares it with an earlier one. */
final class Fingerprinter {

  private static final int DIGITS = 32;
  private final SharedSessionContractImplementor session;
  private final ComparedFields compared;
  private final SmartId key;
  private final Object entity;

  private final List<AttributeMapping> fields;
  private final Set<Object> open = Collections.newSetFromMap(new IdentityHashMap<>());

  private boolean persisted;
  private boolean shallow;

  Fingerprinter(
      SharedSessionContractImplementor session,
      ComparedFields compared,
      Derivation derivation,
      SmartId key,
      Object entity) {
    this.session = session;
    this.compared = compared;
    this.key = key;
    this.entity = entity;

    this.fields =
        compared.of(session.getEntityPersister(null, entity)).stream()
            .filter(
                field ->
                    !derivation.fixes(field.getAttributeName())
                        && !derivation.ignored().contains(field.getAttributeName()))
            .filter(
                field ->
                    Hibernate.isPropertyInitialized(entity, field.getAttributeName())
                        && !(field.isPluralAttributeMapping()
                            && !Hibernate.isInitialized(field.getValue(entity))))
            .toList();
    open.add(entity);
  }

  /** Like {@link #take}, once the entity and its parts have been persisted, but not inserted. */
  Fingerprint takePersisted() {
    persisted = true;
    return take();
  }

  Fingerprint take() {
    Map<String, List<String>> digests = new TreeMap<>();
    fields.forEach(field -> digests.put(field.getAttributeName(), List.of(entry(field))));
    return new Fingerprint(digests);
  }

  /** The fields in which the entity is none of what a first call had. */
  List<String> differencesFrom(Fingerprint first) {
    List<String> different = new ArrayList<>();
    for (AttributeMapping field : fields) {
      List<String> forms = first.digests().get(field.getAttributeName());
      if (forms != null
          && !forms.contains(entry(field))
          && forms.stream().noneMatch(form -> unsealsTo(field, form))) {
        different.add(field.getAttributeName());
      }
    }
    return different;
  }

  private String entry(AttributeMapping field) {
    Object value = field.getValue(entity);
    if (value != null
        && field instanceof BasicValuedModelPart basic
        && ValueText.spells(value.getClass())
        && isRandomised(basic, value)) {
      return Fingerprint.SEALED
          + ValueText.of(basic.getJdbcMapping().convertToRelationalValue(value));
    }
    return ValueText.digest(Arrays.asList(key.toString(), text(field, field, value)))
        .substring(0, DIGITS);
  }

  private boolean unsealsTo(AttributeMapping field, String form) {
    Object value = field.getValue(entity);
    if (value == null
        || !form.startsWith(Fingerprint.SEALED)
        || !(field instanceof BasicValuedModelPart basic)) {
      return false;
    }
    JdbcMapping mapping = basic.getJdbcMapping();
    String text = form.substring(Fingerprint.SEALED.length());
    Object first =
        mapping.convertToDomainValue(
            mapping.getJdbcJavaType().getJavaTypeClass() == byte[].class
                ? HexFormat.of().parseHex(text)
                : text);
    return first != null && Objects.equals(ValueText.of(first), ValueText.of(value));
  }

  private static boolean isRandomised(BasicValuedModelPart part, Object value) {
    JdbcMapping mapping = part.getJdbcMapping();
    return mapping.getValueConverter() != null
        && !Objects.deepEquals(
            mapping.convertToRelationalValue(value), mapping.convertToRelationalValue(value));
  }

  /** Takes a field, and either it or the key or element of its collection. */
  private @Nullable String text(AttributeMapping field, ModelPart part, @Nullable Object value) {
    if (part instanceof PluralAttributeMapping plural) {
      return collection(plural, value);
    }
    // Hibernate stores null and empty alike.
    if (part instanceof EmbeddableValuedModelPart embedded) {
      return content(Keys.typeOf(embedded), value);
    }
    if (value == null) {
      return null;
    }
    if (part instanceof EntityValuedModelPart reference) {
      return reference(field, reference.getEntityMappingType(), value);
    }
    return part instanceof BasicValuedModelPart basic ? basic(basic, value) : null;
  }

  private String content(ManagedMappingType type, @Nullable Object value) {
    List<@Nullable String> texts = new ArrayList<>();
    for (AttributeMapping field : compared.of(type)) {
      String text = value == null ? null : text(field, field, field.getValue(value));
      if (text != null) { // so that a field which a later release adds makes no conflict
        texts.add(field.getAttributeName());
        texts.add(text);
      }
    }
    return ValueText.digest(texts);
  }

  /** An entity that is created along counts by its content, as its id may be new in each call. */
  private @Nullable String reference(AttributeMapping field, EntityMappingType type, Object value) {
    if (Hibernate.isInitialized(value)) {
      Object other = Hibernate.unproxy(value);
      if (open.contains(other)) {
        return null;
      }
      if (isCreatedAlong(field, other)) {
        return shallow ? null : created(field, other);
      }
    }
    Object id = session.getFactory().getPersistenceUnitUtil().getIdentifier(value);
    Object columns =
        id == null || id instanceof DelayedPostInsertIdentifier
            ? null
            : Keys.keyOf(type.getIdentifierMapping(), id);
    return columns == null
        ? null
        : ValueText.digest(KeyColumns.valuesOf(columns).stream().map(String::valueOf).toList());
  }

  /** Shared entities can be reached by very many paths, so the walk stops at them. */
  private String created(AttributeMapping field, Object other) {
    open.add(other);
    shallow = !cascades(field) || has(field, ManyToMany.class);
    String content = content(session.getEntityPersister(null, other), other);
    shallow = false;
    open.remove(other);
    return content;
  }

  /** A retry's part may have an id of its own choosing, which the first call has stored by now. */
  private boolean isCreatedAlong(AttributeMapping field, Object other) {
    boolean part = cascades(field) && (has(field, OneToMany.class) || has(field, OneToOne.class));
    EntityEntry entry = session.getPersistenceContextInternal().getEntry(other);
    if (entry != null) {
      return part && persisted && !entry.isExistsInDatabase();
    }
    return part
        || ForeignKeys.isTransient(
            session.getEntityPersister(null, other).getEntityName(), other, null, session);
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

  private @Nullable String collection(PluralAttributeMapping plural, @Nullable Object value) {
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
                          text(plural, plural.getIndexDescriptor(), index),
                          text(plural, plural.getElementDescriptor(), element)))));
    } else if (value instanceof Collection<?> elements) {
      elements.forEach(
          element ->
              items.add(String.valueOf(text(plural, plural.getElementDescriptor(), element))));
    }
    if (value instanceof Map<?, ?> || plural.getIndexDescriptor() == null) {
      Collections.sort(items);
    }
    return items.isEmpty() ? null : ValueText.digest(items);
  }

  /** A digest of the plain value would let a converted (say, encrypted) one be guessed. */
  private @Nullable String basic(BasicValuedModelPart part, Object value) {
    JdbcMapping mapping = part.getJdbcMapping();
    if (mapping.getValueConverter() == null || value instanceof Enum<?>) {
      return plain(
          value,
          () ->
              mapping instanceof CustomType<?>
                  ? null
                  : printed(mapping.getMappedJavaType(), value));
    }
    Object stored = mapping.convertToRelationalValue(value);
    return stored == null || isRandomised(part, value)
        ? null
        : plain(stored, () -> printed(mapping.getJdbcJavaType(), stored));
  }

  /** Maps and sets, as in a JSON column, are equal in any order. */
  @SuppressWarnings("JavaUtilDate") // the application's field has that type
  private static @Nullable String plain(
      @Nullable Object value, Supplier<@Nullable String> otherwise) {
    if (value == null || value instanceof Blob || value instanceof Clob) {
      return null;
    }
    if (value instanceof Map<?, ?> map) {
      return plain(
          map.entrySet().stream()
              .map(entry -> Arrays.asList(entry.getKey(), entry.getValue()))
              .collect(toSet()),
          otherwise);
    }
    if (value instanceof Collection<?> elements
        && elements.stream().allMatch(Fingerprinter::isPlain)) {
      Stream<String> texts =
          elements.stream()
              .map(element -> String.valueOf(plain(element, () -> String.valueOf(element))));
      return ValueText.digest((value instanceof Set<?> ? texts.sorted() : texts).toList());
    }
    if (value instanceof Date date) {
      return Long.toString(date.getTime());
    }
    return ValueText.spells(value.getClass()) ? ValueText.of(value) : otherwise.get();
  }

  private static boolean isPlain(@Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      return isPlain(map.keySet()) && isPlain(map.values());
    }
    return value instanceof Collection<?> elements
        ? elements.stream().allMatch(Fingerprinter::isPlain)
        : value == null || value instanceof Number || ValueText.spells(value.getClass());
  }

  private static <T> String printed(JavaType<T> type, Object value) {
    return type.toString(type.getJavaTypeClass().cast(value));
  }
}
