package dev.smartid.hibernate.internal.model;

import dev.smartid.hibernate.internal.sql.SqlColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.EntityMappingType;
import org.hibernate.metamodel.mapping.ForeignKeyDescriptor;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.metamodel.mapping.internal.EntityCollectionPart;
import org.hibernate.metamodel.mapping.internal.ManyToManyCollectionPart;
import org.hibernate.metamodel.mapping.internal.ToOneAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Walks the mapping of every entity, plain ones too, for the ways that lead to smart entities. */
final class AssociationFinder {
  private final Map<String, SmartType> typesByRootEntity;
  private final EntityPersister owner;
  private final List<Association> found;

  private AssociationFinder(
      Map<String, SmartType> typesByRootEntity, EntityPersister owner, List<Association> found) {
    this.typesByRootEntity = typesByRootEntity;
    this.owner = owner;
    this.found = found;
  }

  static List<Association> find(
      SessionFactoryImplementor factory, Map<String, SmartType> typesByRootEntity) {
    List<Association> found = new ArrayList<>();
    factory
        .getMappingMetamodel()
        .forEachEntityDescriptor(
            owner -> {
              AssociationFinder finder = new AssociationFinder(typesByRootEntity, owner, found);
              if (owner.getSuperMappingType() == null) {
                finder.visit(owner.getIdentifierMapping(), null);
              }
              owner.visitDeclaredAttributeMappings(attribute -> finder.visit(attribute, null));
            });
    return found;
  }

  private void visit(ModelPart part, @Nullable PluralAttributeMapping within) {
    if (part instanceof EmbeddableValuedModelPart embedded) {
      embedded
          .getEmbeddableTypeDescriptor()
          .forEachAttributeMapping(attribute -> visit(attribute, within));
    } else if (part instanceof ToOneAttributeMapping toOne) {
      visitToOne(toOne, within);
    } else if (part instanceof PluralAttributeMapping plural) {
      visitCollection(plural);
    }
  }

  private void visitToOne(ToOneAttributeMapping toOne, @Nullable PluralAttributeMapping within) {
    SmartType target = typeOf(toOne.getAssociatedEntityMappingType());
    if (target == null) {
      return;
    }
    SqlColumn foreignKey = SqlColumn.onlyOf(toOne.getForeignKeyDescriptor().getKeyPart());
    if (toOne.getSideNature() == ForeignKeyDescriptor.Nature.TARGET) {
      add(
          toOne,
          Association.Kind.INVERSE_ONE,
          foreignKey,
          target,
          keyBeside(foreignKey, target.persister()));
    } else if (owner.getIdentifierMapping().getJdbcTypeCount() > 1) {
      add(toOne, Association.Kind.TO_ONE, null, target, foreignKey);
    } else {
      SqlColumn ownerColumn =
          within == null
              ? keyBeside(foreignKey, owner)
              : SqlColumn.onlyOf(within.getKeyDescriptor().getKeyPart());
      add(toOne, Association.Kind.TO_ONE, ownerColumn, target, foreignKey);
    }
  }

  private void visitCollection(PluralAttributeMapping plural) {
    if (!(plural.getElementDescriptor() instanceof EntityCollectionPart element)) {
      visit(plural.getElementDescriptor(), plural);
      return;
    }
    SmartType target = typeOf(element.getAssociatedEntityMappingType());
    if (target == null) {
      return;
    }
    SqlColumn ownerColumn = SqlColumn.onlyOf(plural.getKeyDescriptor().getKeyPart());
    if (element instanceof ManyToManyCollectionPart link) {
      add(
          plural,
          Association.Kind.JOIN_TABLE,
          ownerColumn,
          target,
          SqlColumn.onlyOf(link.getForeignKeyDescriptor().getKeyPart()));
    } else {
      add(
          plural,
          Association.Kind.JOIN_COLUMN,
          ownerColumn,
          target,
          keyBeside(ownerColumn, target.persister()));
    }
  }

  private void add(
      AttributeMapping attribute,
      Association.Kind kind,
      @Nullable SqlColumn ownerColumn,
      SmartType target,
      SqlColumn targetColumn) {
    found.add(
        new Association(attribute, kind, owner, typeOf(owner), ownerColumn, target, targetColumn));
  }

  private @Nullable SmartType typeOf(EntityMappingType entity) {
    return typesByRootEntity.get(entity.getEntityPersister().getRootEntityName());
  }

  /** The entity's key in the table of another column. */
  private static SqlColumn keyBeside(SqlColumn column, EntityPersister entity) {
    SqlColumn rootKey = SqlColumn.onlyOf(entity.getIdentifierMapping());
    return EntityTables.keysOf(entity)
        .getOrDefault(
            column.table(), new SqlColumn(column.table(), rootKey.name(), rootKey.mapping()));
  }
}
