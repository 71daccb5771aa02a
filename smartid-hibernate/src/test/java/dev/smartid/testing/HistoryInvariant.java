package dev.smartid.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.SmartId;
import dev.smartid.annotations.Keep;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.TrashEntry;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.OneToOne;
import jakarta.persistence.Version;
import jakarta.persistence.metamodel.Attribute;
import jakarta.persistence.metamodel.EmbeddableType;
import jakarta.persistence.metamodel.EntityType;
import jakarta.persistence.metamodel.ManagedType;
import jakarta.persistence.metamodel.PluralAttribute;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.sql.Blob;
import java.sql.Clob;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.hibernate.Hibernate;
import org.hibernate.annotations.Formula;
import org.hibernate.annotations.JoinFormula;
import org.hibernate.annotations.UpdateTimestamp;

/** Checks the first promise for every row that has a history: its last version equals it. */
final class HistoryInvariant {
  /** Bulk tests check their own totals. */
  private static final int ROWS_PER_TYPE = 200;

  private final EntityManager em;
  private final SmartSession smart;

  private final Map<String, Long> firstKept;

  /** Takes the number at which the versions of each pruned entity begin. */
  HistoryInvariant(EntityManager em, Map<String, Long> firstKept) {
    this.firstKept = firstKept;
    this.em = em;
    this.smart = SmartSession.of(em);
  }

  void check() {
    for (EntityType<?> type : em.getMetamodel().getEntities()) {
      if (type.getJavaType().isAnnotationPresent(SmartEntity.class)) {
        List<?> rows =
            smart
                .trash()
                .include(
                    () ->
                        em.createQuery("from " + type.getName(), type.getJavaType())
                            .setMaxResults(ROWS_PER_TYPE)
                            .getResultList());
        List<SmartId> listed =
            smart.trash().list(type.getJavaType(), Paging.oldest(ROWS_PER_TYPE)).stream()
                .map(TrashEntry::id)
                .toList();
        rows.forEach(row -> check(Hibernate.unproxy(row), listed));
      }
    }
  }

  private void check(Object row, List<SmartId> listedInTrash) {
    SmartId id = smart.idOf(row);
    List<EntityVersion> versions = smart.history().versions(id);
    if (row.getClass().getAnnotation(SmartEntity.class).keep() == Keep.TRASH) {
      if (listedInTrash.size() < ROWS_PER_TYPE) {
        assertThat(listedInTrash.contains(id))
            .as("the trash has %s", id)
            .isEqualTo(smart.trash().contains(id));
      }
      return;
    }
    if (versions.isEmpty()) {
      return;
    }
    // An id that was pruned may since have been erased, and created again.
    long first =
        versions.get(0).kind() == EntityVersion.Kind.CREATED
            ? 1
            : firstKept.getOrDefault(id.toString(), 1L);
    assertThat(versions)
        .extracting(EntityVersion::number)
        .as("numbers of %s", id)
        .isEqualTo(LongStream.range(first, first + versions.size()).boxed().toList());
    assertThat(
            versions.stream()
                .filter(version -> version.kind() != EntityVersion.Kind.BASELINE)
                .map(EntityVersion::change))
        .as("transactions of %s", id)
        .doesNotHaveDuplicates();
    EntityVersion last = versions.get(versions.size() - 1);
    assertThat(last.status()).as("status of %s", id).isNotEqualTo(EntityVersion.Status.DELETED);
    assertThat(last.status() == EntityVersion.Status.TRASHED)
        .as("status of %s", id)
        .isEqualTo(smart.trash().contains(id));
    if (last.status() == EntityVersion.Status.TRASHED && listedInTrash.size() < ROWS_PER_TYPE) {
      assertThat(listedInTrash).as("the trash").contains(id);
    }
    copyOf(last)
        .ifPresent(
            copy ->
                assertThat(describe(copy)).as("last version of %s", id).isEqualTo(describe(row)));
  }

  /**
   * If a target's state of that time has been pruned, the same version as of today. A trashed one
   * is then left to {@code verify()}.
   */
  private Optional<Object> copyOf(EntityVersion last) {
    try {
      return Optional.of(smart.history().at(Object.class, last.id(), last.number()).orElseThrow());
    } catch (HistoryUnavailableException pruned) {
      assertThat(firstKept).containsKey(pruned.id().toString());
      return smart.history().asOf(Object.class, last.id(), Instant.MAX);
    }
  }

  private static boolean hasUnversioned(ManagedType<?> type) {
    return type.getAttributes().stream()
        .anyMatch(
            attribute ->
                has(attribute, NotVersioned.class)
                    || (attribute instanceof PluralAttribute<?, ?, ?> plural
                        && plural.getElementType() instanceof EmbeddableType<?> element
                        && hasUnversioned(element)));
  }

  /**
   * The versioned values of an entity or embeddable, but for entity collections and inverse sides.
   */
  private Map<String, Object> describe(Object instance) {
    ManagedType<?> type = em.getMetamodel().managedType(instance.getClass());
    boolean hasUnversioned = hasUnversioned(type);
    Map<String, Object> values = new TreeMap<>();
    for (Attribute<?, ?> attribute : type.getAttributes()) {
      boolean bookkeeping = has(attribute, Version.class) || has(attribute, UpdateTimestamp.class);
      if (has(attribute, NotVersioned.class)
          || has(attribute, Formula.class)
          || (has(attribute, JoinFormula.class)
              && field(attribute).getAnnotation(JoinFormula.class).value().contains("select"))
          || (hasUnversioned && bookkeeping)
          || (attribute.isCollection() && !has(attribute, ElementCollection.class))
          || (has(attribute, OneToOne.class)
              && !field(attribute).getAnnotation(OneToOne.class).mappedBy().isEmpty())) {
        continue;
      }
      values.put(attribute.getName(), comparable(valueOf(attribute, instance)));
    }
    return values;
  }

  /** The same with the members of its collections, its inverse sides and its formulas. */
  Map<String, Object> describeWithAssociations(Object entity) {
    Map<String, Object> values = describe(entity);
    for (Attribute<?, ?> attribute :
        em.getMetamodel().managedType(entity.getClass()).getAttributes()) {
      if (attribute.isAssociation() || has(attribute, Formula.class)) {
        values.put(attribute.getName(), comparable(valueOf(attribute, entity)));
      }
    }
    return values;
  }

  private Object comparable(Object value) {
    if (value instanceof Collection<?> elements) {
      return elements.stream().map(this::comparable).map(String::valueOf).sorted().toList();
    }
    if (value instanceof Map<?, ?> map) {
      return comparable(
          map.entrySet().stream()
              .map(entry -> entry.getKey() + "=" + comparable(entry.getValue()))
              .toList());
    }
    if (value instanceof Blob || value instanceof Clob) {
      return "a handle";
    }
    if (value instanceof Object[] array) {
      return Arrays.stream(array).map(this::comparable).toList();
    }
    if (value == null || value.getClass().isArray()) {
      return Arrays.deepToString(new Object[] {value});
    }
    if (Hibernate.getClass(value).isAnnotationPresent(Entity.class)) {
      return em.getEntityManagerFactory().getPersistenceUnitUtil().getIdentifier(value);
    }
    if (!value.getClass().isAnnotationPresent(Embeddable.class)) {
      return value;
    }
    Map<String, Object> parts = describe(value); // null if only its unversioned parts are set
    return parts.values().stream().allMatch(comparable(null)::equals) ? comparable(null) : parts;
  }

  private static boolean has(Attribute<?, ?> attribute, Class<? extends Annotation> annotation) {
    return field(attribute).isAnnotationPresent(annotation);
  }

  private static Field field(Attribute<?, ?> attribute) {
    try {
      return attribute.getJavaMember().getDeclaringClass().getDeclaredField(attribute.getName());
    } catch (NoSuchFieldException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Object valueOf(Attribute<?, ?> attribute, Object instance) {
    try {
      Field field = field(attribute);
      field.setAccessible(true);
      return field.get(instance);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
