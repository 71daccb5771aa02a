package dev.smartid.hibernate.internal.trash;

import dev.smartid.TrashedException;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.Map;
import java.util.stream.Stream;
import org.hibernate.Hibernate;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.engine.spi.Status;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Explains a real delete that fails because a trashed entity still refers to its row. */
public final class BlockedDeletes {
  private BlockedDeletes() {}

  public static String message(
      TrashServices trash,
      SharedSessionContractImplementor session,
      EntityPersister deleted,
      RowRef trashed) {
    return "Cannot delete this %s, as %s refers to it from the trash. Change that reference before the entity is removed, or erase the entity."
        .formatted(deleted.getMappedClass().getSimpleName(), trash.names(session).of(trashed));
  }

  /** Names the trashed entity, if one is why a flush has found a reference to a deleted entity. */
  public static void explainTransient(
      TrashServices trash, SharedSessionContractImplementor session) {
    PersistenceContext context = session.getPersistenceContextInternal();
    for (Map.Entry<Object, EntityEntry> managed : context.reentrantSafeEntityEntries()) {
      Object entity = managed.getKey();
      if (RemovalNote.of(managed.getValue()) != null || InstanceMarks.isKnownTrashed(entity)) {
        RowRef row = trash.model().rowOf(entity);
        Stream.of(managed.getValue().getPersister().getValues(entity))
            .flatMap(value -> Stream.ofNullable(deletedEntry(context, value)))
            .findAny()
            .ifPresent(
                deleted -> {
                  throw new TrashedException(
                      row.id(), message(trash, session, deleted.getPersister(), row));
                });
      }
    }
  }

  private static @Nullable EntityEntry deletedEntry(
      PersistenceContext context, @Nullable Object value) {
    EntityEntry entry =
        value == null || !Hibernate.isInitialized(value)
            ? null
            : context.getEntry(Hibernate.unproxy(value));
    return entry != null && entry.getStatus() == Status.DELETED && RemovalNote.of(entry) == null
        ? entry
        : null;
  }
}
