package dev.smartid.hibernate.internal.undo;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.TagLink;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.document.DocumentSchemaBuilder;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.ids.NewRows;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.LoadedValues;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.orm.Attributes;
import dev.smartid.hibernate.internal.orm.KeyedPersist;
import dev.smartid.hibernate.internal.orm.ManagedEntities;
import dev.smartid.hibernate.internal.orm.VersionValues;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.hibernate.Hibernate;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.event.spi.EventSource;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.EmbeddableMappingType;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.NonAggregatedIdentifierMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Inserts really deleted rows again, under their keys and through Hibernate. */
final class Inserts {
  private final Draft draft;
  private final UndoSession undo;
  private final SessionImplementor session;
  private final Map<RowRef, Target> targets = new LinkedHashMap<>();

  /** The new instances, which other entities can refer to before they are persisted. */
  final Map<RowRef, Object> instances = new HashMap<>();

  Inserts(Draft draft) {
    this.draft = draft;
    this.undo = draft.undo;
    this.session = undo.session;
    draft.moving(Target.Move.INSERT).forEach(target -> targets.put(target.row, target));
  }

  /** Makes the instances. Their collections come last, as a set needs its members complete. */
  void build(FieldValues values) {
    targets.forEach(
        (row, target) ->
            instances.put(
                row, target.fields.persister.instantiate(row.identifier(session), session)));
    for (boolean collections : List.of(false, true)) {
      targets.forEach(
          (row, target) ->
              values.set(
                  instanceOf(row),
                  target.changes(
                      field -> !field.isPosition() && field.isCollection() == collections)));
    }
    for (Target target : targets.values()) {
      continueVersion(target);
      joinOwners(target);
      if (instanceOf(target.row) instanceof TagLink link) {
        target
            .fields
            .persister
            .findAttributeMapping("entityKey")
            .setValue(link, link.entity().key());
      }
      // A @PrePersist may fill columns from transient fields that @PostLoad fills.
      session.getFactory().getEventEngine().getCallbackRegistry().postLoad(instanceOf(target.row));
    }
  }

  /** Schedules the inserts, and runs work that flushes them. */
  void persist(Runnable flush) {
    Map<RowRef, NewRows.InTrash> inTrash = new TrashRecords(draft).write();
    undo.moves.inserting(
        new NewRows.Returning(targets.keySet(), inTrash),
        () -> {
          schedule();
          flush.run();
        });
  }

  /** The order is one that their foreign keys allow. */
  private void schedule() {
    Map<RowRef, Set<RowRef>> owners = new HashMap<>();
    for (Target target : targets.values()) {
      target.changes.forEach(
          (field, json) -> {
            if (field.mapping instanceof FieldMapping.Many many
                && many.attribute().getCollectionDescriptor().isOneToMany()) {
              Mentions.rowsIn(undo, field, json)
                  .forEach(member -> Draft.link(owners, member, target.row));
            }
          });
    }
    Set<RowRef> unsaved = new HashSet<>(targets.keySet());
    for (RowRef row :
        Ordering.of(
            targets.keySet(),
            own -> referencesOf(own, owners, field -> true),
            own -> referencesOf(own, owners, Field::isRequired))) {
      unsaved.remove(row);
      Target target = requireNonNull(targets.get(row));
      Object entity = instanceOf(row);
      // In a cycle, an update sets the reference once its target has been inserted.
      Map<AttributeMapping, @Nullable Object> later = new HashMap<>();
      target.changes.forEach(
          (field, json) -> {
            if (!field.isCollection()
                && !field.isPosition()
                && !Collections.disjoint(unsaved, Mentions.rowsIn(undo, field, json))) {
              later.put(field.topAttribute(), field.topAttribute().getValue(entity));
            }
          });
      later.keySet().forEach(attribute -> attribute.setValue(entity, null));
      KeyedPersist.persist((EventSource) session, target.fields.persister, entity);
      later.forEach(
          (attribute, value) -> {
            attribute.setValue(entity, value);
            ManagedEntities.markDirty(entity, attribute.getAttributeName());
          });
    }
  }

  /**
   * Puts right what the inserts have set anew or left out, such as a creation time or a position in
   * a list.
   */
  void correct(ColumnWriter columns) {
    undo.read(targets.keySet(), RowLock.NONE)
        .forEach(
            (row, inserted) -> {
              Target target = requireNonNull(targets.get(row));
              EqualValues equal = new EqualValues(session);
              columns.set(
                  target,
                  target.changes(
                      field ->
                          field.isWork()
                              // A primitive whose value has been redacted keeps its zero.
                              && (target.wanted(field) != null
                                  || field.isPosition()
                                  || !field.isRequired())
                              && !field.same(
                                  equal.of(field.mapping, target.wanted(field)),
                                  equal.of(field.mapping, inserted.values.get(field)))));
            });
  }

  private Set<RowRef> referencesOf(
      RowRef row, Map<RowRef, Set<RowRef>> owners, Predicate<Field> counts) {
    Target target = requireNonNull(targets.get(row));
    Set<RowRef> rows = new HashSet<>(owners.getOrDefault(row, Set.of()));
    target
        .changes(field -> !field.isCollection() && counts.test(field))
        .forEach((field, json) -> rows.addAll(Mentions.rowsIn(undo, field, json)));
    row.type().declaration().ends().forEach(end -> undo.model.endOf(row, end).ifPresent(rows::add));
    addFromKey(row.type().persister().getIdentifierMapping(), KeyColumns.valuesOf(row.key()), rows);
    return rows;
  }

  /** Adds the entities that the to-ones in a composite key name. */
  private void addFromKey(ModelPart part, List<?> values, Set<RowRef> rows) {
    if (part instanceof EntityValuedModelPart toOne) {
      Optional.ofNullable(undo.model.typeOf(toOne.getEntityMappingType()))
          .ifPresent(type -> rows.add(type.row(requireNonNull(KeyColumns.keyOf(values)))));
    } else if (part instanceof EmbeddableValuedModelPart composite) {
      EmbeddableMappingType type =
          composite instanceof NonAggregatedIdentifierMapping id
              ? Attributes.idAttributesOf(id)
              : composite.getEmbeddableTypeDescriptor();
      int from = 0;
      for (int i = 0; i < type.getNumberOfAttributeMappings(); i++) {
        AttributeMapping attribute = type.getAttributeMapping(i);
        addFromKey(attribute, values.subList(from, from + attribute.getJdbcTypeCount()), rows);
        from += attribute.getJdbcTypeCount();
      }
    }
  }

  /** The {@code @Version} value goes on rising, so that a copy from before the delete is stale. */
  private void continueVersion(Target target) {
    EntityPersister persister = target.fields.persister;
    for (FieldMapping.Member member : target.fields.schema.members()) {
      Object json = requireNonNull(target.lastState).json().get(member.name());
      if (json != null
          && VersionValues.isVersion(persister, member.attribute())
          && member.field() instanceof FieldMapping.Value value) {
        member
            .attribute()
            .setValue(
                instanceOf(target.row),
                VersionValues.next(persister, value.decode(json, session), session));
      }
    }
  }

  /**
   * Where the entity's own to-one is read-only, its insert takes the join column from its owner.
   */
  private void joinOwners(Target target) {
    for (Association association : undo.model.associationsTo(target.row.type())) {
      if (association.isInverseCollection()
          || !DocumentSchemaBuilder.isVersionedByMembers(association)) {
        continue;
      }
      for (Field field : target.changes.keySet()) {
        Object owner =
            field.write == Field.Write.COLUMN
                    && field.mapping instanceof FieldMapping.Reference reference
                    && association.namesOwnerIn(reference.stored())
                ? LoadedValues.of(field.attribute(), instanceOf(target.row))
                : null;
        if (owner != null
            && LoadedValues.of(association.attribute(), Hibernate.unproxy(owner))
                instanceof Collection<?> members) {
          add(members, instanceOf(target.row));
        }
      }
    }
  }

  @SuppressWarnings("unchecked") // the association has members of this class
  private static void add(Collection<?> members, Object member) {
    Hibernate.initialize(members);
    ((Collection<Object>) members).add(member);
  }

  private Object instanceOf(RowRef row) {
    return requireNonNull(instances.get(row));
  }
}
