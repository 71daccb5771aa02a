package dev.smartid.hibernate.internal.ids;

import static java.util.Objects.requireNonNull;

import dev.smartid.InvalidSmartIdException;
import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.hibernate.Hibernate;
import org.hibernate.Session;
import org.hibernate.engine.spi.CascadingActions;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.jspecify.annotations.Nullable;

/** Derives and checks the ids of entities whose {@code @Id} is a {@link SmartId}. */
public final class IdRules {
  private final SmartModel model;
  private final Map<SmartType, List<Association>> parentFields = new HashMap<>();

  public IdRules(SmartModel model) {
    this.model = model;
    for (SmartType type : model.types()) {
      List<Association> fields = new ArrayList<>();
      type.persister()
          .forEachAttributeMapping(
              attribute -> {
                Association association = model.associationOf(attribute);
                if (association != null
                    && association.kind() == Association.Kind.TO_ONE
                    && type.declaration()
                        .holdsParent(attribute.getAttributeName(), association.target().name())) {
                  fields.add(association);
                }
              });
      parentFields.put(type, fields);
    }
  }

  /** The id of a new composed child, from the id that it was given or from its to-one. */
  public SmartId composedId(
      SharedSessionContractImplementor session,
      SmartType type,
      Object child,
      @Nullable SmartId assigned) {
    SmartId id =
        assigned != null
            ? check(type, assigned)
            : childId(type, parentFromField(session, type, child).id());
    RowRef parent = model.parentOf(type.row(id)).orElseThrow();
    for (Association field : fieldsOf(type)) {
      if (field.target() == parent.type() && field.attribute().getValue(child) == null) {
        String entityName =
            ((EntityValuedModelPart) field.attribute()).getEntityMappingType().getEntityName();
        field
            .attribute()
            .setValue(
                child, session.internalLoad(entityName, parent.identifier(session), false, false));
      }
    }
    checkParentField(session, type.row(id), child);
    return id;
  }

  /** The id that a parent's child of a type has. */
  public SmartId childId(SmartType type, SmartId parent) {
    if (!type.isComposed()) {
      throw new InvalidSmartIdException(
          "A %s cannot be a child of %s: its id has no @ComposedId.".formatted(type, parent));
    }
    return check(type, parent.child(type.name()));
  }

  /** Returns the id as it is stored, if an entity of the type can have it. */
  private SmartId check(SmartType type, SmartId id) {
    if (!id.type().equals(type.name())) {
      throw new InvalidSmartIdException(
          "%s is an id of the type '%s', but %s has the type '%s'."
              .formatted(id, id.type(), type.persister().getMappedClass().getSimpleName(), type));
    }
    return model
        .rowOf(id)
        .map(RowRef::id)
        .orElseThrow(
            () ->
                new InvalidSmartIdException(
                    type.isComposed()
                        ? "%s is no id of a %s. After '%s@' must come the id of a %s."
                            .formatted(
                                id, type, type, String.join(" or ", type.declaration().parents()))
                        : "%s is composed, but a %s has a simple id. Use SmartId.of, or declare @ComposedId."
                            .formatted(id, type)));
  }

  /** Refuses an id that a row must not be stored under. */
  public void checkStored(SmartType type, SmartId id) {
    if (type.keyIsId() && !check(type, id).equals(id)) {
      throw new InvalidSmartIdException("%s must be stored as %s.".formatted(id, check(type, id)));
    }
  }

  /** Whether an attribute of a composed child is its to-one to its parent. */
  public boolean holdsParent(SmartType type, String attribute) {
    return fieldsOf(type).stream()
        .anyMatch(field -> field.attribute().getAttributeName().equals(attribute));
  }

  /** Refuses a child whose to-one holds another parent than its id names. */
  public void checkParentField(SharedSessionContractImplementor session, RowRef row, Object child) {
    for (Association field : fieldsOf(row.type())) {
      Object value = field.attribute().getValue(child);
      RowRef parent = model.parentOf(row).orElse(null);
      if (value != null
          && parent != null
          && field.target() == parent.type()
          && !model.rowOf(value).equals(parent)
          && !model.asStored(session, model.rowOf(value)).equals(parent)) {
        throw new InvalidSmartIdException(
            ("%s belongs to %s, but %s holds %s. A composed child cannot move: remove it and attach a new one. "
                    + "If the field is not its parent, say so with @ComposedId(via).")
                .formatted(row, parent, field.name(), model.rowOf(value)));
      }
    }
  }

  private RowRef parentFromField(
      SharedSessionContractImplementor session, SmartType type, Object child) {
    List<Association> set =
        fieldsOf(type).stream().filter(field -> field.attribute().getValue(child) != null).toList();
    if (set.size() != 1) {
      throw new InvalidSmartIdException(
          "A new %s has %s. Call SmartSession.attach(parent, child), assign its id, or set one to-one to a %s."
              .formatted(
                  type,
                  set.isEmpty() ? "no parent" : "several parents",
                  String.join(" or ", type.declaration().parents())));
    }
    AttributeMapping field = set.get(0).attribute();
    Object parent = field.getValue(child);
    // Hibernate cascades only after it has generated the child's id, which needs the parent's.
    if (session instanceof Session stateful
        && field.getAttributeMetadata().getCascadeStyle().doCascade(CascadingActions.PERSIST)
        && Hibernate.isInitialized(parent)
        && !stateful.contains(parent)) {
      stateful.persist(parent);
    }
    return model.asStored(session, model.rowOf(parent));
  }

  private List<Association> fieldsOf(SmartType type) {
    return requireNonNull(parentFields.get(type));
  }
}
