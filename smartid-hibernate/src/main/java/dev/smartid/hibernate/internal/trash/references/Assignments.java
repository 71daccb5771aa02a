package dev.smartid.hibernate.internal.trash.references;

import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.SqlColumn;
import java.util.List;
import org.hibernate.metamodel.mapping.EntityAssociationMapping;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.ModelPartContainer;
import org.hibernate.metamodel.mapping.ValuedModelPart;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.query.sqm.tree.domain.SqmPath;
import org.hibernate.query.sqm.tree.expression.SqmLiteral;
import org.hibernate.query.sqm.tree.expression.SqmParameter;
import org.hibernate.query.sqm.tree.select.SqmSelectableNode;
import org.hibernate.query.sqm.tree.update.SqmAssignment;
import org.hibernate.query.sqm.tree.update.SqmSetClause;
import org.jspecify.annotations.Nullable;

/** What a set clause, or one row of an insert, writes to the columns of an entity. */
record Assignments(
    EntityPersister entity,
    List<? extends SqmPath<?>> targets,
    List<? extends SqmSelectableNode<?>> values) {

  /** A value that is written to an attribute, and the place of one column in it. */
  record Source(SqmSelectableNode<?> value, ValuedModelPart attribute, int index) {
    boolean isConstant() {
      return value instanceof SqmParameter<?> || value instanceof SqmLiteral<?>;
    }
  }

  static Assignments of(EntityPersister entity, SqmSetClause set) {
    return new Assignments(
        entity,
        set.getAssignments().stream().<SqmPath<?>>map(SqmAssignment::getTargetPath).toList(),
        set.getAssignments().stream().<SqmSelectableNode<?>>map(SqmAssignment::getValue).toList());
  }

  /** Null if the column is not written. */
  @Nullable Source sourceOf(SqlColumn column) {
    for (int i = 0; i < targets.size(); i++) {
      if (partAt(targets.get(i)) instanceof ValuedModelPart attribute) {
        int index =
            KeyColumns.of(attribute).names().stream()
                .map(SqlColumn::bare)
                .toList()
                .indexOf(SqlColumn.bare(column.name()));
        if (index >= 0) {
          return new Source(values.get(i), attribute, index);
        }
      }
    }
    return null;
  }

  boolean writesAny(KeyColumns key) {
    return key.columns().stream().anyMatch(column -> sourceOf(column) != null);
  }

  boolean writesAll(KeyColumns key) {
    return key.columns().stream().allMatch(column -> sourceOf(column) != null);
  }

  /** Whether each column gets a parameter or a literal. */
  boolean writesConstants(KeyColumns key) {
    return key.columns().stream()
        .map(this::sourceOf)
        .allMatch(source -> source != null && source.isConstant());
  }

  /** The attribute that a path names. One like {@code account.id} names the foreign key. */
  @Nullable ModelPart partAt(SqmPath<?> path) {
    SqmPath<?> parent = path.getLhs();
    if (parent == null) {
      return entity;
    }
    String name = path.getReferencedPathSource().getPathName();
    ModelPart owner = partAt(parent);
    if (owner instanceof EntityAssociationMapping toOne) {
      ModelPart key = toOne.getForeignKeyDescriptor().getKeyPart();
      ModelPart part = partOf(key, name);
      return part == null ? key : part;
    }
    return partOf(owner, name);
  }

  private static @Nullable ModelPart partOf(@Nullable ModelPart owner, String name) {
    return owner instanceof ModelPartContainer parts ? parts.findSubPart(name, null) : null;
  }
}
