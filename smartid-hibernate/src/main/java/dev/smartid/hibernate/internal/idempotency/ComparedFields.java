package dev.smartid.hibernate.internal.idempotency;

import dev.smartid.annotations.NotVersioned;
import dev.smartid.hibernate.internal.model.FieldAnnotations;
import dev.smartid.hibernate.internal.model.Keys;
import dev.smartid.hibernate.internal.orm.Attributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.BasicValuedModelPart;
import org.hibernate.metamodel.mapping.EmbeddableMappingType;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.EntityMappingType;
import org.hibernate.metamodel.mapping.ManagedMappingType;
import org.hibernate.metamodel.mapping.NonAggregatedIdentifierMapping;
import org.jspecify.annotations.Nullable;

/**
 * Lists the fields of entities and embeddables that hold a caller's data, and are not generated.
 */
final class ComparedFields {
  enum Kind {
    DATA,
    /** Start-up has asked whether it is compared. */
    MAY_VARY,
    NOT_VERSIONED,
    /** An id that the application assigns, or a part of one. */
    ID
  }

  record Field(AttributeMapping attribute, Kind kind) {
    String name() {
      return attribute.getAttributeName();
    }

    @Nullable Object valueIn(Object holder) {
      return kind == Kind.ID
          ? attribute.getPropertyAccess().getGetter().get(holder)
          : attribute.getValue(holder);
    }
  }

  private final Map<ManagedMappingType, List<Field>> byType = new ConcurrentHashMap<>();

  /** The fields of an entity or embeddable, by name. */
  List<Field> of(ManagedMappingType type) {
    return byType.computeIfAbsent(type, ComparedFields::find);
  }

  private static List<Field> find(ManagedMappingType type) {
    Class<?> owner = type.getJavaType().getJavaTypeClass();
    List<Field> found = new ArrayList<>();
    type.forEachAttributeMapping(
        field -> {
          // Without a member, it is a hidden column of an entity, or a part of a CompositeUserType.
          if ((field.getPropertyAccess().getGetter().getMember() != null
                  || type instanceof EmbeddableMappingType)
              && !isGenerated(owner, field)
              && !isCopiedIntoId(type, field)) {
            found.add(new Field(field, kindOf(owner, field)));
          }
        });
    if (type instanceof EntityMappingType entity && !RetryFields.hasCopiedId(owner, "")) {
      List<AttributeMapping> ids = new ArrayList<>();
      if (entity.getIdentifierMapping() instanceof NonAggregatedIdentifierMapping id) {
        Attributes.idAttributesOf(id).forEachAttributeMapping(part -> ids.add(part));
      } else if (entity.getIdentifierMapping() instanceof AttributeMapping id) {
        ids.add(id);
      }
      ids.stream()
          .filter(id -> !RetryFields.isGenerated(owner, id.getAttributeName()))
          .forEach(id -> found.add(new Field(id, Kind.ID)));
    }
    found.sort(Comparator.comparing(Field::name));
    return found;
  }

  private static boolean isGenerated(Class<?> owner, AttributeMapping field) {
    return RetryFields.isGenerated(owner, field.getAttributeName())
        || (field instanceof BasicValuedModelPart basic
            && (basic.isFormula()
                || (field.getGenerator() != null && field.getGenerator().generatesSometimes())));
  }

  private static boolean isCopiedIntoId(ManagedMappingType type, AttributeMapping field) {
    EntityMappingType entity = type.findContainingEntityMapping();
    return entity != null
        && entity.getIdentifierMapping() instanceof EmbeddableValuedModelPart id
        && type.equals(Keys.typeOf(id))
        && RetryFields.hasCopiedId(
            entity.getJavaType().getJavaTypeClass(), field.getAttributeName());
  }

  private static Kind kindOf(Class<?> owner, AttributeMapping field) {
    String name = field.getAttributeName();
    if (FieldAnnotations.has(owner, name, NotVersioned.class)) {
      return Kind.NOT_VERSIONED;
    }
    return field instanceof BasicValuedModelPart
            && RetryFields.whyItMayVary(owner, name, field.getJavaType().getJavaTypeClass())
                .isPresent()
        ? Kind.MAY_VARY
        : Kind.DATA;
  }
}
