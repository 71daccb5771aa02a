package dev.smartid.hibernate.internal.mapping;

import dev.smartid.hibernate.internal.model.FieldAnnotations;
import jakarta.persistence.MapKey;
import java.util.Arrays;
import org.hibernate.annotations.CollectionType;
import org.hibernate.annotations.OnDelete;
import org.hibernate.annotations.SoftDelete;
import org.hibernate.boot.spi.InFlightMetadataCollector;
import org.hibernate.mapping.Collection;
import org.hibernate.mapping.OneToOne;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.mapping.Table;
import org.hibernate.mapping.ToOne;
import org.hibernate.mapping.UnionSubclass;

/** Finds the associations of one entity, smart or plain, through which data could get lost. */
final class AssociationChecks {
  private final InFlightMetadataCollector metadata;
  private final Faults faults;
  private final PersistentClass entity;
  private final boolean smart;

  AssociationChecks(InFlightMetadataCollector metadata, Faults faults, PersistentClass entity) {
    this.metadata = metadata;
    this.faults = faults;
    this.entity = entity;
    this.smart = BootModel.isSmart(entity);
  }

  void checkToOne(AttributeChecks.MappedAttribute attribute, ToOne toOne) {
    PersistentClass target = BootModel.targetOf(toOne);
    boolean smartTarget = BootModel.isSmart(target);
    if (target == null || !(smart || smartTarget)) {
      return;
    }
    checkCascade(attribute, target);
    boolean inverse = toOne instanceof OneToOne oneToOne && oneToOne.getMappedByProperty() != null;
    boolean inverseJoinTable =
        entity.getJoins().stream()
            .anyMatch(
                join -> join.isInverse() && join.getProperties().contains(attribute.property()));
    faults.addIf(
        inverseJoinTable,
        attribute.path(),
        "is the inverse side of a one-to-one over a join table, which is not supported. Remove this side.");
    if (attribute.versioned() || smartTarget) {
      faults.addIf(
          toOne.hasFormula() && !(toOne instanceof OneToOne),
          attribute.path(),
          "joins on a formula, which is not supported. Join on a column.");
      checkKey(attribute, inverse ? entity : target);
    }
  }

  void checkCollection(AttributeChecks.MappedAttribute attribute, Collection collection) {
    PersistentClass target = BootModel.targetOf(collection.getElement());
    boolean smartTarget = BootModel.isSmart(target);
    if (target != null && (smart || smartTarget)) {
      checkCascade(attribute, target);
    }
    if (!smartTarget && !(smart && !collection.isInverse())) {
      return;
    }
    String path = attribute.path();
    faults.addIf(
        collection.getReferencedPropertyName() != null
            && (!collection.isInverse() || collection.isIndexed()),
        path,
        "joins on another column than its owner's id, which only a mappedBy set or bag may. Join on the id.");
    if (!attribute.versioned() && !smartTarget) {
      return;
    }
    checkKey(attribute, entity);
    faults.addIf(
        collection.isArray() || collection.isIdentified() || attribute.has(CollectionType.class),
        path,
        "is an array, an id bag or a custom collection type, which is not supported. Use a List, Set or Map.");
    faults.addIf(
        collection.getLoaderName() != null,
        path,
        "has a custom loader, which cannot tell trashed rows. Remove @SQLSelect or @HQLSelect.");
    if (target != null) {
      checkMembers(attribute, collection, target);
    }
    if (!collection.isInverse()) {
      faults.addIf(
          collection.getWhere() != null
              || collection.getCustomSQLDelete() != null
              || collection.getCustomSQLDeleteAll() != null
              || attribute.has(SoftDelete.class),
          path,
          "has @SQLRestriction, @SQLDelete or @SoftDelete, on the attribute or on the class of its members, which hides rows from the history. Remove it, or map the collection with mappedBy.");
      faults.addIf(
          attribute.versioned() && !collection.isOneToMany() && isWrittenElsewhere(collection),
          path,
          "shares its table with another mapping, whose writes would make no version. Make the other side mappedBy, or mark this one @NotVersioned.");
    }
  }

  void checkAny(AttributeChecks.MappedAttribute attribute) {
    faults.addIf(
        attribute.versioned() || (smart && removes(attribute)),
        attribute.path(),
        "is an @Any association, which is not supported. Use a SmartId field.");
  }

  private void checkMembers(
      AttributeChecks.MappedAttribute attribute, Collection collection, PersistentClass target) {
    String path = attribute.path();
    boolean smartTarget = BootModel.isSmart(target);
    boolean storesIndex = collection.isIndexed() && !attribute.has(MapKey.class);
    faults.addIf(
        smartTarget && storesIndex && collection.isInverse() && !collection.isOneToMany(),
        path,
        "stores a position or key on the inverse side of a many-to-many, which nothing writes. Use @OrderBy or @MapKey.");
    faults.addIf(
        collection.isOneToMany()
            && target.getRootClass().getSubclasses().stream()
                .anyMatch(UnionSubclass.class::isInstance)
            && (storesIndex || !collection.isInverse()),
        path,
        "writes a column in each table of a TABLE_PER_CLASS hierarchy, which is not supported. Use mappedBy with @OrderBy, or a join table.");
    faults.addIf(
        collection.isOneToMany() && !smartTarget,
        path,
        "could lose a %s without a version. Add @SmartEntity to %1$s, or mark the collection @NotVersioned."
            .formatted(BootModel.nameOf(target)));
    faults.addIf(
        collection.getElement() instanceof ToOne link && !link.isReferenceToPrimaryKey(),
        path,
        "joins on another column than the id of %s, which is not supported. Join on the id."
            .formatted(BootModel.nameOf(target)));
    checkKey(attribute, target);
  }

  /** Either side of a cascading remove would outlive, or be lost by, the other. */
  private void checkCascade(AttributeChecks.MappedAttribute attribute, PersistentClass target) {
    OnDelete onDelete =
        FieldAnnotations.find(attribute.owner(), attribute.property().getName(), OnDelete.class);
    faults.addIf(
        onDelete != null
            && onDelete.action().name().matches("CASCADE|SET_.*")
            && (BootModel.hasTrash(entity) || BootModel.hasTrash(target)),
        attribute.path(),
        "has @OnDelete, by which the database would change rows past the trash and the history. Remove it, and use CascadeType.REMOVE.");
    if (removes(attribute) && BootModel.hasTrash(entity) != BootModel.hasTrash(target)) {
      PersistentClass deleted = (BootModel.hasTrash(entity) ? target : entity).getRootClass();
      faults.add(
          attribute.path(),
          (BootModel.isSmart(deleted)
                  ? "cascades remove to %s, but a %s is deleted for good, as it has Keep.HISTORY. Give both a trash or neither, or drop the cascade."
                  : "cascades remove to %s, but a %s is deleted for good. Add @SmartEntity to %2$s, or drop the cascade.")
              .formatted(BootModel.nameOf(target), BootModel.nameOf(deleted)));
    }
  }

  private void checkKey(AttributeChecks.MappedAttribute attribute, PersistentClass keyed) {
    faults.addIf(
        !BootModel.hasPlainKey(keyed) && !BootModel.isSmart(keyed),
        attribute.path(),
        "joins on the id of %s, which cannot be written as text. Make that of whole numbers, text, UUIDs, enums, LocalDate, LocalDateTime or Instant."
            .formatted(BootModel.nameOf(keyed)));
  }

  private boolean isWrittenElsewhere(Collection collection) {
    Table table = collection.getCollectionTable();
    return metadata.getCollectionBindings().stream()
            .anyMatch(
                other ->
                    table.equals(other.getCollectionTable())
                        && !other.isInverse()
                        && !other.isOneToMany()
                        && !isInheritedTwin(collection, other))
        || metadata.getEntityBindings().stream()
            .anyMatch(other -> table.equals(other.getTable()) && other.getRootClass().isMutable());
  }

  /** Sibling subclasses may each map one table, as their ids never meet. */
  private static boolean isInheritedTwin(Collection first, Collection second) {
    return first == second
        || (first.getOwner() != second.getOwner()
            && first.getOwner().getRootClass() == second.getOwner().getRootClass());
  }

  private static boolean removes(AttributeChecks.MappedAttribute attribute) {
    String cascade = attribute.property().getCascade();
    return cascade != null
        && Arrays.stream(cascade.split("[ ,]+", -1))
            .anyMatch(style -> style.matches("all.*|delete.*|remove"));
  }
}
