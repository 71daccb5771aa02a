package dev.smartid.hibernate.internal.history;

import dev.smartid.annotations.NotVersioned;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.FieldAnnotations;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartPersister;
import dev.smartid.hibernate.internal.sql.SqlColumn;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.hibernate.engine.FetchTiming;
import org.hibernate.generator.Generator;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.BasicValuedModelPart;
import org.hibernate.metamodel.mapping.CollectionPart;
import org.hibernate.metamodel.mapping.EmbeddableMappingType;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.EntityMappingType;
import org.hibernate.metamodel.mapping.ForeignKeyDescriptor;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.metamodel.mapping.VirtualModelPart;
import org.hibernate.metamodel.mapping.internal.EntityCollectionPart;
import org.hibernate.metamodel.mapping.internal.ManyToManyCollectionPart;
import org.hibernate.metamodel.mapping.internal.ToOneAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.property.access.internal.PropertyAccessStrategyBackRefImpl;
import org.hibernate.type.descriptor.java.TemporalJavaType;

/** Derives the {@link Shape} of an entity class from its mapping, which start-up has checked. */
final class ShapeBuilder {
  private final SmartModel model;
  private final EntityPersister persister;
  private boolean leftOut;

  ShapeBuilder(SmartModel model, EntityPersister persister) {
    this.model = model;
    this.persister = persister;
  }

  Shape build() {
    List<Part.Member> members = new ArrayList<>();
    Set<String> bookkeeping = new HashSet<>();
    Set<Integer> unversioned = new HashSet<>();
    persister.forEachAttributeMapping(
        attribute -> {
          leftOut = false;
          member(persister.getMappedClass(), attribute).ifPresent(members::add);
          if (leftOut) {
            unversioned.add(attribute.getStateArrayPosition());
          }
          if (isBookkeeping(attribute)) {
            bookkeeping.add(attribute.getAttributeName());
          }
        });
    members.sort(Comparator.comparing(Part.Member::name));
    boolean inHierarchy = persister.getRootEntityDescriptor().hasSubclasses();
    return new Shape(
        persister,
        inHierarchy ? ((SmartPersister) persister).jpaName() : null,
        members,
        bookkeeping,
        unversioned);
  }

  /** Whether the target of a one-to-many maps the join column too, and so versions it itself. */
  static boolean isMirrored(Association association) {
    List<SqlColumn> columns = new ArrayList<>();
    for (EntityPersister target : EntityTables.classesOf(association.target().persister())) {
      target.forEachAttributeMapping(
          attribute -> {
            if (!isBackref(attribute) && !attribute.isPluralAttributeMapping()) {
              attribute.forEachSelectable(
                  (index, selectable) -> columns.add(SqlColumn.of(selectable)));
            }
          });
    }
    return association.kind() == Association.Kind.JOIN_COLUMN
        && columns.stream().anyMatch(association.requireOwnerColumn()::isSameAs);
  }

  /** Whether Hibernate has added the attribute to insert a one-way collection's join column. */
  static boolean isBackref(AttributeMapping attribute) {
    return attribute.getPropertyAccess().getPropertyAccessStrategy()
        instanceof PropertyAccessStrategyBackRefImpl;
  }

  private boolean isBookkeeping(AttributeMapping attribute) {
    if (persister.isVersioned()
        && attribute.equals(persister.getVersionMapping().getVersionAttribute())) {
      return true;
    }
    Generator generator = attribute.getGenerator();
    return generator != null
        && generator.generatesOnUpdate()
        && attribute.getJavaType() instanceof TemporalJavaType<?>;
  }

  private Optional<Part.Member> member(Class<?> owner, AttributeMapping attribute) {
    String name = attribute.getAttributeName();
    if (FieldAnnotations.has(owner, name, NotVersioned.class)) {
      leftOut = true;
      return Optional.empty();
    }
    if (HiddenColumns.isHidden(name) || isBackref(attribute) || isDerived(attribute)) {
      return Optional.empty();
    }
    return Optional.of(new Part.Member(attribute, part(attribute)));
  }

  /** A formula, or the copy of the id that Hibernate makes for its own use. */
  private static boolean isDerived(AttributeMapping attribute) {
    return attribute instanceof VirtualModelPart
        || (attribute instanceof BasicValuedModelPart basic && basic.isFormula());
  }

  private Part part(ModelPart part) {
    if (part instanceof PluralAttributeMapping plural) {
      return collection(plural);
    }
    if (part instanceof ToOneAttributeMapping toOne) {
      return toOne.getSideNature() == ForeignKeyDescriptor.Nature.TARGET
          ? new Part.Inverse(toOne, model.associationOf(toOne))
          : reference(
              SqlColumn.onlyOf(toOne.getForeignKeyDescriptor().getKeyPart()),
              toOne.getAssociatedEntityMappingType(),
              toOne.getMappedFetchOptions().getTiming() == FetchTiming.DELAYED);
    }
    if (part instanceof ManyToManyCollectionPart link) {
      return reference(
          SqlColumn.onlyOf(link.getForeignKeyDescriptor().getKeyPart()),
          link.getAssociatedEntityMappingType(),
          false);
    }
    if (part instanceof EmbeddableValuedModelPart embedded) {
      EmbeddableMappingType type = embedded.getEmbeddableTypeDescriptor();
      List<Part.Member> members = new ArrayList<>();
      type.forEachAttributeMapping(
          attribute ->
              member(type.getJavaType().getJavaTypeClass(), attribute).ifPresent(members::add));
      members.sort(Comparator.comparing(Part.Member::name));
      return new Part.Embedded(type, members);
    }
    SqlColumn column = SqlColumn.of((BasicValuedModelPart) part);
    return new Part.Basic(column, ValueCodec.of(column.mapping()).orElseThrow());
  }

  private Part collection(PluralAttributeMapping plural) {
    Association association = model.associationOf(plural);
    if (plural.getCollectionDescriptor().isInverse()
        || (association != null && isMirrored(association))) {
      return new Part.Inverse(plural, association);
    }
    Part element =
        association != null
            ? reference(
                association.targetColumn(),
                ((EntityCollectionPart) plural.getElementDescriptor())
                    .getAssociatedEntityMappingType(),
                false)
            : part(plural.getElementDescriptor());
    CollectionPart index = plural.getIndexDescriptor();
    return new Part.Many(
        plural,
        SqlColumn.onlyOf(plural.getKeyDescriptor().getKeyPart()),
        element,
        index == null ? null : part(index));
  }

  private Part reference(SqlColumn column, EntityMappingType target, boolean lazy) {
    return new Part.Reference(
        column,
        ValueCodec.of(column.mapping()).orElseThrow(),
        target.getEntityPersister(),
        model.typeOf(target),
        lazy);
  }
}
