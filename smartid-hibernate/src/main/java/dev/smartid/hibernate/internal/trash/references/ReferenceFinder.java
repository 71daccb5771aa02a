package dev.smartid.hibernate.internal.trash.references;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.KeyMapping;
import dev.smartid.hibernate.internal.db.ReferenceLock;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.model.AnyTarget;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.AssociationFinder;
import dev.smartid.hibernate.internal.model.CollectionIndex;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.Keys;
import dev.smartid.hibernate.internal.model.LoadedValues;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.orm.Attributes;
import dev.smartid.hibernate.internal.trash.DeleteGuards;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.hibernate.mapping.Column;
import org.hibernate.metamodel.mapping.CollectionPart;
import org.hibernate.metamodel.mapping.DiscriminatedAssociationModelPart;
import org.hibernate.metamodel.mapping.EmbeddableMappingType;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.EntityAssociationMapping;
import org.hibernate.metamodel.mapping.EntityIdentifierMapping;
import org.hibernate.metamodel.mapping.EntityMappingType;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.hibernate.metamodel.mapping.ForeignKeyDescriptor;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.metamodel.mapping.SelectableMapping;
import org.hibernate.metamodel.mapping.ValuedModelPart;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.persister.entity.SingleTableEntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Finds the {@link Reference}s that one entity class or one collection writes. It compares columns,
 * as a read-only association can have its columns written by the id or by a basic field.
 */
final class ReferenceFinder {
  private final SmartModel model;
  private final EntityPersister entity;
  private final boolean ownRow;

  /** What Hibernate writes, by position in the state. Null where it writes nothing. */
  private final List<@Nullable ModelPart> parts;

  private final Function<String, KeyColumns> ownerKeyIn;
  private final List<Reference> found = new ArrayList<>();

  /** Where the value of one column comes from. The position is null for a part of the id. */
  private record Writer(
      SqlColumn column, @Nullable Integer position, boolean updatable, Reference.Reader reader) {}

  private ReferenceFinder(
      SmartModel model,
      EntityPersister entity,
      boolean ownRow,
      List<@Nullable ModelPart> parts,
      Function<String, KeyColumns> ownerKeyIn) {
    this.model = model;
    this.entity = entity;
    this.ownRow = ownRow;
    this.parts = parts;
    this.ownerKeyIn = ownerKeyIn;
  }

  static List<Reference> in(SmartModel model, EntityPersister entity) {
    List<@Nullable ModelPart> parts = new ArrayList<>();
    for (int i = 0; i < entity.getNumberOfAttributeMappings(); i++) {
      boolean written =
          entity.getPropertyInsertability()[i] || entity.getPropertyUpdateability()[i];
      parts.add(written ? entity.getAttributeMapping(i) : null);
    }
    ReferenceFinder finder =
        new ReferenceFinder(model, entity, true, parts, table -> EntityTables.keyIn(entity, table));
    String name = entity.getMappedClass().getSimpleName();
    String id = entity.getIdentifierPropertyName();
    finder.visit(entity.getIdentifierMapping(), id == null ? name : name + "." + id);
    entity.forEachAttributeMapping(
        attribute -> finder.visit(attribute, name + "." + attribute.getAttributeName()));
    for (int i = 0; i < parts.size(); i++) {
      finder.visitAny(
          parts.get(i),
          i,
          value -> value,
          name + "." + entity.getAttributeMapping(i).getAttributeName());
    }
    return List.copyOf(finder.found);
  }

  static List<Reference> in(SmartModel model, CollectionPersister collection) {
    PluralAttributeMapping plural = collection.getAttributeMapping();
    CollectionPart index = CollectionIndex.storedBy(plural);
    CollectionPart element = collection.isInverse() ? null : plural.getElementDescriptor();
    KeyColumns ownerKey = KeyColumns.of(plural.getKeyDescriptor().getKeyPart());
    EntityPersister owner = collection.getOwnerEntityPersister();
    ReferenceFinder finder =
        new ReferenceFinder(model, owner, false, Arrays.asList(index, element), table -> ownerKey);
    String name = owner.getMappedClass().getSimpleName() + "." + plural.getAttributeName();
    finder.visitCollectionPart(index, Reference.INDEX, name);
    finder.visitCollectionPart(element, Reference.ELEMENT, name);
    finder.visitAny(element, Reference.ELEMENT, value -> value, name);
    return List.copyOf(finder.found);
  }

  private void visit(@Nullable ModelPart part, String name) {
    if (part instanceof EmbeddableValuedModelPart embedded) {
      embedded
          .getEmbeddableTypeDescriptor()
          .forEachAttributeMapping(each -> visit(each, name + "." + each.getAttributeName()));
    } else if (part instanceof EntityAssociationMapping toOne
        && !AssociationFinder.isInverse(toOne)) {
      visitToOne(toOne, name);
    }
  }

  /**
   * Adds a reference for each type with a trash that an {@code @Any} can lead to.
   *
   * @param within finds the part's value in the one that the state has at the position
   */
  private void visitAny(
      @Nullable ModelPart part,
      int position,
      Function<Object, @Nullable Object> within,
      String name) {
    if (part instanceof EmbeddableValuedModelPart embedded) {
      EmbeddableMappingType type = embedded.getEmbeddableTypeDescriptor();
      type.forEachAttributeMapping(
          each ->
              visitAny(
                  each,
                  position,
                  value -> {
                    Object embeddable = within.apply(value);
                    return embeddable == null ? null : LoadedValues.in(embeddable, each);
                  },
                  name + "." + each.getAttributeName()));
    } else if (part instanceof DiscriminatedAssociationModelPart any
        && isWritten(any.getKeyPart())) {
      String table = any.getKeyPart().getContainingTableExpression();
      for (AnyTarget target : AnyTarget.of(model, any)) {
        SmartType type = target.type();
        add(
            new Reference(
                name,
                new ReferenceTarget(type, type.key(), true, lockOf(type, false, true)),
                ownRow ? EntityTables.sourceOf(entity, table) : table,
                ownerKeyIn.apply(table),
                target.columns(),
                List.of(position),
                !ownRow || entity.getPropertyUpdateability()[position],
                part instanceof CollectionPart,
                target,
                (id, state, session) -> {
                  Object value = state[position];
                  RowRef row = value == null ? null : target.rowOf(within.apply(value));
                  return row == null ? null : row.key();
                }));
      }
    }
  }

  private void visitToOne(EntityAssociationMapping toOne, String name) {
    SmartType type = model.typeOf(toOne.getAssociatedEntityMappingType());
    if (type == null) {
      return;
    }
    Association.End end =
        AssociationFinder.endOf(
            toOne.getForeignKeyDescriptor(), toOne.getAssociatedEntityMappingType());
    List<Writer> writers =
        end.columns().columns().stream().map(this::writerOf).filter(Objects::nonNull).toList();
    String table = end.columns().table();
    boolean constrained =
        isConstrained(
            ownRow && EntityTables.isTablePerClass(entity) ? EntityTables.ownTable(entity) : table,
            end.columns());
    // A read-only association without a constraint only interprets a value, which need not
    // have a target.
    if (writers.size() < end.columns().size() || !(constrained || writesItself(toOne, writers))) {
      return;
    }
    KeyColumns columns = new KeyColumns(writers.stream().map(Writer::column).toList());
    add(
        new Reference(
            name,
            targetOf(type, toOne.getForeignKeyDescriptor(), end, columns, constrained),
            ownRow ? EntityTables.sourceOf(entity, table) : table,
            ownerKeyIn.apply(table),
            columns,
            writers.stream().map(Writer::position).filter(Objects::nonNull).distinct().toList(),
            writers.stream().anyMatch(Writer::updatable),
            false,
            null,
            (id, state, session) -> {
              List<@Nullable Object> values = new ArrayList<>(writers.size());
              writers.forEach(writer -> values.add(writer.reader.valueIn(id, state, session)));
              return KeyColumns.keyOf(values);
            }));
  }

  private static boolean writesItself(EntityAssociationMapping toOne, List<Writer> writers) {
    if (writers.stream().allMatch(writer -> writer.position == null)) {
      return !Attributes.isOneToOneWithoutColumn(toOne);
    }
    return IntStream.range(0, toOne.getJdbcTypeCount())
        .mapToObj(((ValuedModelPart) toOne)::getSelectable)
        .anyMatch(ReferenceFinder::isWritten);
  }

  private void visitCollectionPart(@Nullable CollectionPart part, int position, String name) {
    if (!(part instanceof EntityValuedModelPart member)) {
      visit(part, name);
      return;
    }
    EntityMappingType memberType = member.getEntityMappingType();
    SmartType type = model.typeOf(memberType);
    if (type == null) {
      return;
    }
    KeyColumns ownerKey = ownerKeyIn.apply("");
    ForeignKeyDescriptor foreignKey =
        part instanceof EntityAssociationMapping link ? link.getForeignKeyDescriptor() : null;
    KeyColumns columns;
    ReferenceTarget target;
    if (foreignKey == null) { // a join column, whose update has locked the member's row
      columns = EntityTables.keyIn(memberType, ownerKey.table());
      target = new ReferenceTarget(type, type.key(), true, lockOf(type, true, true));
    } else {
      Association.End end = AssociationFinder.endOf(foreignKey, memberType);
      columns = end.columns();
      target = targetOf(type, foreignKey, end, columns, isConstrained(columns.table(), columns));
    }
    add(
        new Reference(
            name,
            target,
            foreignKey == null
                ? EntityTables.sourceOf(memberType, ownerKey.table())
                : ownerKey.table(),
            ownerKey,
            columns,
            List.of(position),
            true,
            position == Reference.ELEMENT,
            null,
            (id, state, session) -> {
              Object value = state[position];
              if (value == null) {
                return null;
              }
              if (foreignKey == null || target.isKey()) {
                EntityIdentifierMapping key = type.persister().getIdentifierMapping();
                RowRef row = type.rowIfComplete(key.getIdentifier(value));
                return row == null ? null : row.key();
              }
              return Keys.keyOf(
                  foreignKey.getTargetPart(),
                  foreignKey.getAssociationKeyFromSide(value, foreignKey.getTargetSide(), session));
            }));
  }

  /** An {@code @IdClass} and {@code @MapsId} map the same columns twice. */
  private void add(Reference reference) {
    if (found.stream()
        .noneMatch(
            other ->
                other.columns().isSameAs(reference.columns())
                    && other.target().type() == reference.target().type())) {
      found.add(reference);
    }
  }

  private ReferenceTarget targetOf(
      SmartType type,
      ForeignKeyDescriptor foreignKey,
      Association.End end,
      KeyColumns written,
      boolean constrained) {
    boolean toKey = end.referenced() == null;
    KeyColumns referenced = Objects.requireNonNullElse(end.referenced(), type.key());
    boolean sameTypes =
        IntStream.range(0, written.size())
            .allMatch(i -> javaTypeOf(written, i) == javaTypeOf(referenced, i));
    boolean toMarkedRow =
        KeyColumns.of(foreignKey.getTargetPart()).table().equals(type.key().table())
            && (end.entity().getSuperMappingType() == null
                || end.entity() instanceof SingleTableEntityPersister);
    return new ReferenceTarget(
        type,
        sameTypes ? referenced : written.as(referenced.table(), referenced.names()),
        toKey,
        lockOf(type, constrained && toMarkedRow, toKey));
  }

  private static Class<?> javaTypeOf(KeyColumns key, int column) {
    return key.columns().get(column).mapping().getJdbcJavaType().getJavaTypeClass();
  }

  private ReferenceLock lockOf(SmartType type, boolean constrained, boolean toKey) {
    return model.database().referenceLock(constrained, toKey, DeleteGuards.refuses(type));
  }

  private boolean isConstrained(String table, KeyColumns columns) {
    return model.tables().names().contains(table)
        && model.tables().get(table).getForeignKeys().values().stream()
            .filter(key -> key.isCreationEnabled() && key.isPhysicalConstraint())
            .map(key -> key.getColumns().stream().map(Column::getName).toList())
            .anyMatch(
                names -> SqlColumn.bareNames(names).equals(SqlColumn.bareNames(columns.names())));
  }

  private @Nullable Writer writerOf(SqlColumn column) {
    String name = SqlColumn.bare(column.name());
    if (ownRow) {
      KeyColumns key = ownerKeyIn.apply(column.table());
      int place = key.names().stream().map(SqlColumn::bare).toList().indexOf(name);
      if (place >= 0) {
        return new Writer(
            key.columns().get(place),
            null,
            false,
            (id, state, session) -> {
              Object values = id == null ? null : Keys.keyOf(entity.getIdentifierMapping(), id);
              return values == null ? null : KeyColumns.valuesOf(values).get(place);
            });
      }
    }
    for (int position = 0; position < parts.size(); position++) {
      ModelPart part = parts.get(position);
      List<SelectableMapping> selectables = new ArrayList<>();
      if (part != null && !(part instanceof PluralAttributeMapping)) {
        part.forEachSelectable((index, selectable) -> selectables.add(selectable));
      }
      for (SelectableMapping selectable : selectables) {
        if (isWritten(selectable)
            && column.table().equals(selectable.getContainingTableExpression())
            && name.equals(SqlColumn.bare(selectable.getSelectionExpression()))) {
          return writerOf(requireNonNull(part), position, selectable);
        }
      }
    }
    return null;
  }

  private Writer writerOf(ModelPart part, int position, SelectableMapping written) {
    return new Writer(
        SqlColumn.of(written).asKey(),
        position,
        !ownRow || (written.isUpdateable() && entity.getPropertyUpdateability()[position]),
        (id, state, session) -> {
          @Nullable Object[] result = new Object[1];
          if (state[position] != null) {
            part.decompose(
                state[position],
                (index, value, selectable) -> {
                  if (isWritten(selectable)
                      && selectable
                          .getSelectionExpression()
                          .equals(written.getSelectionExpression())) {
                    result[0] = value;
                  }
                },
                session);
          }
          return KeyMapping.toKey(written.getJdbcMapping(), result[0]);
        });
  }

  private static boolean isWritten(SelectableMapping column) {
    return !column.isFormula() && (column.isInsertable() || column.isUpdateable());
  }
}
