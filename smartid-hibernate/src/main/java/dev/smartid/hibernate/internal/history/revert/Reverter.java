package dev.smartid.hibernate.internal.history.revert;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.model.Instances;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.transactions.WritePaths;
import java.time.Instant;
import java.util.List;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.jpa.event.spi.CallbackRegistry;
import org.hibernate.jpa.event.spi.CallbackType;
import org.hibernate.persister.entity.EntityPersister;

/**
 * Sets an old state on a managed entity, and lets Hibernate write it. So callbacks, validation and
 * the {@code @Version} field work as for any other change.
 */
public final class Reverter {
  private final HistoryServices history;
  private final TrashRules trash;
  private final SessionImplementor session;

  public Reverter(HistoryServices history, TrashRules trash, SessionImplementor session) {
    this.history = history;
    this.trash = trash;
    this.session = session;
  }

  /**
   * Reverts a live row, which the transaction has locked and flushed, to an earlier state. A
   * refusal changes nothing. Any later failure marks the transaction for rollback.
   */
  public <T> T revert(Class<T> type, RowRef row, Documents.Document target, Instant time) {
    Documents.Document now = read(row);
    EntityPersister persister = now.schema().persister();
    if (!type.isAssignableFrom(persister.getMappedClass())) {
      throw Refusals.unknown(type, row.id());
    }
    List<RevertedField> fields = RevertedField.between(target, now);
    List<RevertedField> changed = fields.stream().filter(RevertedField::differs).toList();
    if (!persister.isMutable() && !changed.stream().allMatch(RevertedField::isCollection)) {
      throw new SmartIdException(
          "Cannot revert to %s: %s is @Immutable, so Hibernate would not write the change."
              .formatted(target.source(), persister.getMappedClass().getSimpleName()));
    }
    RevertChecks checks = new RevertChecks(history, trash, session, row, target.source(), time);
    changed.forEach(checks::check);
    new RevertColumns(history, trash, session, row, persister, target.source()).check(fields);

    UnrestrictedLoads loads = new UnrestrictedLoads(history, session);
    RevertValues values = new RevertValues(history.model(), session, target.source());
    Runnable write =
        () -> {
          // The managed entity may be older than the row, and Hibernate writes only the changes
          // that
          // it sees.
          Object entity = WritePaths.allOrNothing(session, () -> loads.fresh(row));
          checks.checkRestrictedMembers();
          List<Runnable> edits = changed.stream().map(field -> values.edit(entity, field)).toList();
          WritePaths.allOrNothing(
              session,
              () -> {
                session.setReadOnly(entity, !persister.isMutable());
                edits.forEach(Runnable::run);
                history.journal(session).events().reverted(row.id());
                session.flush();
                reapplyAfterCallbacks(row, entity, target, values);
                checks.formerOwners().forEach(loads::fresh);
                return entity;
              });
        };
    if (changed.stream().anyMatch(RevertedField::hasCollection)) {
      loads.withoutFilters(row, write);
    } else {
      write.run();
    }
    Object entity = requireNonNull(row.instanceIn(session));
    return Instances.as(type, session.getPersistenceContextInternal().proxyFor(entity))
        .orElseThrow();
  }

  /**
   * Applies the state again if a {@code @PreUpdate} has overwritten a field from a transient one
   * that {@code @PostLoad} fills. This time the entity is treated as if it had been loaded with
   * that state. Doing so from the start would hide the change from callbacks that compare with the
   * loaded state.
   */
  private void reapplyAfterCallbacks(
      RowRef row, Object entity, Documents.Document target, RevertValues values) {
    CallbackRegistry callbacks = session.getFactory().getEventEngine().getCallbackRegistry();
    if (!callbacks.hasRegisteredCallbacks(entity.getClass(), CallbackType.POST_LOAD)) {
      return;
    }
    List<RevertedField> fields =
        RevertedField.between(target, read(row)).stream()
            .filter(field -> !field.isCollection())
            .toList();
    if (fields.stream().anyMatch(RevertedField::differs)) {
      fields.forEach(field -> values.edit(entity, field).run());
      callbacks.postLoad(entity);
      session.flush();
    }
  }

  private Documents.Document read(RowRef row) {
    return Documents.of(
        history.readerOf(row.type()).read(session, List.of(row.key()), RowLock.CURRENT).get(0));
  }
}
