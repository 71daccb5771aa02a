package dev.smartid.hibernate.internal.trash;

import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.orm.EntityEvents;
import dev.smartid.hibernate.internal.transactions.TransactionLocal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.hibernate.Hibernate;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.event.spi.EventSource;

/**
 * Tells Hibernate's listeners of entities that have left the trash. They have heard of a delete, so
 * they now hear of an insert.
 */
final class RestoreEvents implements TransactionLocal.Value {
  private final List<EntityEvents.Completion> completions = new ArrayList<>();

  /** Loads the entities only if somebody listens. */
  void fire(TrashServices trash, SessionImplementor session, Collection<RowRef> rows) {
    RowRef.keysByType(rows)
        .forEach(
            (type, keys) -> {
              if (EntityEvents.hearsInserts(type.persister())) {
                List<RowRef> own = keys.stream().map(type::row).toList();
                new Resolver(trash, session).load(own); // all in one query
                for (RowRef row : own) {
                  Object entity = Hibernate.unproxy(row.load(session));
                  if (entity != null) {
                    completions.add(EntityEvents.inserted((EventSource) session, entity));
                  }
                }
              }
            });
  }

  /** They have heard of a write to a trashed entity, and would take it for a live one. */
  void fireDelete(SessionImplementor session, Object entity) {
    completions.add(EntityEvents.deleted((EventSource) session, entity));
  }

  @Override
  public void afterCompletion(boolean successful, boolean delayed) {
    List<EntityEvents.Completion> due = List.copyOf(completions);
    completions.clear();
    due.forEach(completion -> completion.after(successful));
  }
}
