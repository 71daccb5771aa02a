package dev.smartid.hibernate.internal.session;

import static java.util.Objects.requireNonNull;

import dev.smartid.InvalidSmartIdException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.Trash;
import dev.smartid.hibernate.internal.history.DefaultHistory;
import dev.smartid.hibernate.internal.ids.NewRows;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.trash.DefaultTrash;
import jakarta.persistence.EntityManager;
import java.util.Optional;
import org.hibernate.Hibernate;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SessionImplementor;

/** The library as one entity manager sees it. */
public final class DefaultSmartSession implements SmartSession {
  private final SessionImplementor session;
  private final SmartRuntime runtime;
  private final SmartModel model;

  public DefaultSmartSession(EntityManager entityManager) {
    session = entityManager.unwrap(SessionImplementor.class);
    runtime = SmartRuntime.require(session.getFactory());
    model = runtime.model();
  }

  @Override
  public SmartId idOf(Object entity) {
    return model.asStored(session, model.rowOf(entity)).id();
  }

  @Override
  public Optional<Object> find(SmartId id) {
    return model
        .rowOf(id)
        .filter(
            row ->
                model
                    .asStored(session, row)
                    .equals(row)) // ids are case-sensitive, even where keys are not
        .map(row -> row.find(session));
  }

  @Override
  public <T> Optional<T> find(Class<T> type, SmartId id) {
    // A proxy of a hierarchy's root is no instance of the subclass that it stands for.
    return find(id)
        .map(entity -> type.isInstance(entity) ? entity : Hibernate.unproxy(entity))
        .filter(type::isInstance)
        .map(type::cast);
  }

  @Override
  public <T> T attach(Object parent, T child) {
    SmartType type =
        model.requireType(Hibernate.getClass(requireNonNull(child, "child must not be null")));
    RowRef row = type.row(runtime.ids().childId(type, parentId(parent)));
    Object assigned = type.persister().getIdentifier(child, session);
    if (assigned != null && !assigned.equals(row.key())) {
      throw new InvalidSmartIdException(
          "This child already has the id %s, and cannot become %s. Attach a new instance."
              .formatted(assigned, row));
    }
    boolean unsavedParent = checkParent(row);

    // Nothing can be stored under a parent that is not stored itself.
    Object existing = unsavedParent ? row.instanceIn(session) : row.load(session);
    if (existing != null && !InstanceMarks.isTrashed(model, session, existing)) {
      if (Hibernate.unproxy(existing) == Hibernate.unproxy(child)) {
        return child;
      }
      throw new SmartIdException(
          "%s already exists. Change that entity, or remove it first.".formatted(row));
    }
    type.persister()
        .setIdentifier(child, runtime.ids().composedId(session, type, child, row.id()), session);
    if (existing != null) {
      return trash().replace(child);
    }
    session.persist(child);
    return child;
  }

  @Override
  public <T> Optional<T> child(Object parent, Class<T> type) {
    return find(type, runtime.ids().childId(model.requireType(type), parentId(parent)));
  }

  @Override
  public void actor(String name) {
    runtime.versions().journal(session).actor(requireNonNull(name, "name must not be null"));
  }

  @Override
  public void reason(String text) {
    runtime.versions().journal(session).reason(requireNonNull(text, "text must not be null"));
  }

  @Override
  public History history() {
    return new DefaultHistory(runtime.versions(), session);
  }

  @Override
  public Trash trash() {
    return new DefaultTrash(runtime.trashing(), session);
  }

  private SmartId parentId(Object parent) {
    return parent instanceof SmartId id ? id : idOf(parent);
  }

  /** Refuses a missing or trashed parent, and says whether its own insert is still to come. */
  private boolean checkParent(RowRef child) {
    RowRef parent = model.parentOf(child).orElseThrow();
    Object entity = parent.load(session);
    if (entity == null) {
      throw NewRows.unknownParent(child, parent);
    }
    if (InstanceMarks.isTrashed(model, session, entity)) {
      throw NewRows.trashedParent(child, parent);
    }
    EntityEntry entry = parent.entryIn(session);
    return entry != null && !entry.isExistsInDatabase();
  }
}
