package dev.smartid.hibernate.internal.mapping;

import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.Versioned;
import dev.smartid.hibernate.internal.document.ValueCodec;
import dev.smartid.hibernate.internal.model.FieldAnnotations;
import dev.smartid.hibernate.internal.model.Secrets;
import jakarta.persistence.MapKey;
import java.lang.annotation.Annotation;
import java.util.Optional;
import org.hibernate.annotations.ColumnTransformer;
import org.hibernate.annotations.ColumnTransformers;
import org.hibernate.boot.spi.InFlightMetadataCollector;
import org.hibernate.mapping.Any;
import org.hibernate.mapping.BasicValue;
import org.hibernate.mapping.Collection;
import org.hibernate.mapping.Component;
import org.hibernate.mapping.IndexedCollection;
import org.hibernate.mapping.OneToOne;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.mapping.Property;
import org.hibernate.mapping.ToOne;
import org.hibernate.mapping.Value;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.jspecify.annotations.Nullable;

/**
 * Walks the attributes of one entity, smart or plain, and finds those whose values cannot be
 * versioned.
 */
final class AttributeChecks {
  private static final String OR_LEAVE_OUT = "or leave it out of the history with @NotVersioned.";

  private final Faults faults;
  private final PersistentClass entity;
  private final AssociationChecks associations;

  /**
   * One attribute, or a part of one.
   *
   * @param versioned whether the entity's documents hold it
   * @param vetted whether it, or what it lies in, has {@code @Versioned} or is reported as a secret
   */
  record MappedAttribute(
      String path, @Nullable Class<?> owner, Property property, boolean versioned, boolean vetted) {
    boolean has(Class<? extends Annotation> annotation) {
      return FieldAnnotations.has(owner, property.getName(), annotation);
    }
  }

  AttributeChecks(InFlightMetadataCollector metadata, Faults faults, PersistentClass entity) {
    this.faults = faults;
    this.entity = entity;
    this.associations = new AssociationChecks(metadata, faults, entity);
  }

  void check() {
    for (Property property : entity.getProperties()) {
      visit(
          BootModel.nameOf(entity),
          entity.getMappedClass(),
          property,
          BootModel.hasHistory(entity),
          false);
    }
  }

  private void visit(
      String parentPath,
      @Nullable Class<?> owner,
      Property property,
      boolean versioned,
      boolean vetted) {
    if (property.isSynthetic() || property.isBackRef()) {
      return;
    }
    boolean leftOut = FieldAnnotations.has(owner, property.getName(), NotVersioned.class);
    boolean keptIn = FieldAnnotations.has(owner, property.getName(), Versioned.class);
    String path = parentPath + "." + property.getName();
    boolean stored = versioned && !leftOut && !isInverse(property.getValue());
    faults.addIf(leftOut && keptIn, path, "has both @Versioned and @NotVersioned. Keep one.");
    Optional<String> secret =
        stored
                && !vetted
                && !keptIn
                && owner != null
                && !(property.getValue() instanceof BasicValue basic && basic.hasFormula())
            ? Secrets.reason(owner, property.getName())
            : Optional.empty();
    secret.ifPresent(
        reason ->
            faults.add(
                path,
                reason
                    + ", and the history would keep every value it ever had. Add @NotVersioned, or @Versioned if that is wanted, or @Versioned(secret = false) if it is no secret."));
    MappedAttribute attribute =
        new MappedAttribute(path, owner, property, stored, vetted || keptIn || secret.isPresent());
    visit(attribute, property.getValue());
  }

  private void visit(MappedAttribute attribute, Value value) {
    if (value instanceof Collection collection) {
      associations.checkCollection(attribute, collection);
      if (BootModel.targetOf(collection.getElement()) == null) {
        visit(attribute, collection.getElement());
      }
      if (collection instanceof IndexedCollection indexed
          && !collection.isInverse()
          && !attribute.has(MapKey.class)) {
        visit(attribute, indexed.getIndex());
      }
    } else if (value instanceof Component component) {
      faults.addIf(
          attribute.versioned
              && (component.isPolymorphic()
                  || component.isDynamic()
                  || component.getStructName() != null),
          attribute.path,
          "is an embeddable with subclasses or a @Struct, which is not supported. Map it to plain columns or JSON, "
              + OR_LEAVE_OUT);
      faults.addIf(
          attribute.versioned && component.getAggregateColumn() != null && leavesOut(component),
          attribute.path,
          "is stored in one column, so no part of it can be left out of the history. Put @NotVersioned on the whole.");
      Class<?> owner = component.isDynamic() ? null : component.getComponentClass();
      component
          .getProperties()
          .forEach(
              property ->
                  visit(attribute.path, owner, property, attribute.versioned, attribute.vetted));
    } else if (value instanceof ToOne toOne) {
      associations.checkToOne(attribute, toOne);
    } else if (value instanceof Any) {
      associations.checkAny(attribute);
    } else if (attribute.versioned && value instanceof BasicValue basic && !value.hasFormula()) {
      checkBasic(attribute, basic);
    }
  }

  private void checkBasic(MappedAttribute attribute, BasicValue value) {
    JdbcMapping mapping = value.resolve().getJdbcMapping();
    faults.addIf(
        !ValueCodec.supports(mapping),
        attribute.path,
        "holds a %s as XML, a struct or an array, which the history cannot store. Map it with an AttributeConverter, %s"
            .formatted(mapping.getJdbcJavaType().getJavaTypeClass().getSimpleName(), OR_LEAVE_OUT));
    faults.addIf(
        attribute.has(ColumnTransformer.class) || attribute.has(ColumnTransformers.class),
        attribute.path,
        "has @ColumnTransformer, which the history cannot apply. Use an AttributeConverter, "
            + OR_LEAVE_OUT);
  }

  private static boolean leavesOut(Component component) {
    return component.getProperties().stream()
        .anyMatch(
            property ->
                FieldAnnotations.has(
                        component.getComponentClass(), property.getName(), NotVersioned.class)
                    || (property.getValue() instanceof Component inner && leavesOut(inner)));
  }

  private static boolean isInverse(Value value) {
    return value instanceof Collection collection
        ? collection.isInverse()
        : value instanceof OneToOne oneToOne && oneToOne.getMappedByProperty() != null;
  }
}
