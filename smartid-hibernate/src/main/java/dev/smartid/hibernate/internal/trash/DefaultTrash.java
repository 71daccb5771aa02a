package dev.smartid.hibernate.internal.trash;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.UnknownIdException;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.Trash;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.hibernate.internal.history.read.VisibleHistory;
import dev.smartid.hibernate.internal.history.read.VisibleRows;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.Instances;
import dev.smartid.hibernate.internal.model.Lookup;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.support.Pages;
import dev.smartid.hibernate.internal.transactions.WritePaths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.hibernate.Hibernate;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;

/** The trash as one session sees it. */
public final class DefaultTrash implements Trash {
  private final TrashServices trashing;
  private final SmartModel model;
  private final SessionImplementor session;
  private final VisibleRows visible;

  public DefaultTrash(TrashServices trashing, SessionImplementor session) {
    this.trashing = trashing;
    this.model = trashing.model();
    this.session = session;
    this.visible = new VisibleRows(trashing.versions(), session);
  }

  @Override
  public boolean contains(SmartId id) {
    requireNonNull(id, "id must not be null");
    session.checkOpen();
    return model
        .rowOf(id)
        .filter(
            row ->
                isRemovalPending(row)
                    || (RowState.isTrashed(session, model.database(), row)
                        && !visible.hides(row, Lookup.BY_ID)))
        .isPresent();
  }

  @Override
  public Object restore(SmartId id) {
    requireNonNull(id, "id must not be null");
    WritePaths.requireTransaction(session, "Restoring " + id);
    RowRef row = model.rowOf(id).orElseThrow(() -> Refusals.unknown(id));
    return new Restorer(trashing, session).restore(lock(row));
  }

  @Override
  public <T> T restore(Class<T> type, SmartId id) {
    requireNonNull(type, "type must not be null");
    requireNonNull(id, "id must not be null");
    model
        .rowOf(id)
        .filter(
            row ->
                !type.isAssignableFrom(row.type().persister().getMappedClass())
                    && !type.isInstance(Hibernate.unproxy(row.load(session))))
        .ifPresent(
            row -> {
              throw Refusals.unknown(type, id);
            });
    return Instances.as(type, restore(id)).orElseThrow();
  }

  @Override
  public <T> T replace(T entity) {
    requireNonNull(entity, "entity must not be null");
    RowRef row = model.rowOf(entity);
    WritePaths.requireTransaction(session, "Replacing " + row);
    Object instance = Hibernate.unproxy(entity);
    if (isRemovalPending(row)) {
      session.flush();
    }
    // If it is the trashed instance itself, its fields are the new state, which no flush or refresh
    // may touch.
    if (trashing.hasDeparted(session, instance)) {
      trashing.removals(session).departed.take(row);
    } else if (session.contains(entity) && InstanceMarks.isTrashed(model, session, entity)) {
      session.detach(entity);
    }
    RowState state = lock(row);
    if (!state.isTrashed()) {
      throw new SmartIdException(
          row + " is not in the trash. Change the live entity, or remove it first.");
    }
    if (row.type().declaration().derivation() != null) {
      throw new SmartIdException(
          row + " has a derived key, which stands for one create. Restore it instead.");
    }
    return new Replacer(trashing, session).replace(state, entity);
  }

  @Override
  public <T> List<TrashEntry<T>> list(Class<T> type) {
    return list(type, Pages.ALL);
  }

  @Override
  public <T> List<TrashEntry<T>> list(Class<T> type, Paging paging) {
    requireNonNull(type, "type must not be null");
    requireNonNull(paging, "paging must not be null");
    SmartType smart = model.requireType(type);
    trashing.versions().catchUp(session);
    List<String> classes =
        trashing
            .versions()
            .namesOf(model.factory().getMappingMetamodel().getEntityDescriptor(type));
    List<StoredVersion> last = history().trashed(smart, classes, paging);
    return entries(last, load(type, smart, last));
  }

  @Override
  public List<TrashEntry<Object>> deletes(Paging paging) {
    requireNonNull(paging, "paging must not be null");
    trashing.versions().catchUp(session);
    List<StoredVersion> page = history().removed(paging);
    Map<SmartId, Object> entities = new HashMap<>();
    new Resolver(trashing, session)
        .load(page.stream().flatMap(stored -> model.rowOf(stored.id()).stream()).toList())
        .forEach((row, entity) -> entities.put(row.id(), entity));
    return entries(page, entities);
  }

  private <T> List<TrashEntry<T>> entries(List<StoredVersion> last, Map<SmartId, T> entities) {
    Map<Long, List<SmartId>> taken =
        history()
            .stillTakenBy(
                last.stream()
                    .filter(DefaultTrash::isRoot)
                    .map(StoredVersion::mark)
                    .collect(toSet()));

    Set<SmartId> hiddenRoots =
        visible.hiddenIds(
            last.stream()
                .filter(stored -> !isRoot(stored))
                .map(stored -> requireNonNull(stored.root()))
                .toList(),
            Lookup.QUERY);
    List<TrashEntry<T>> entries = new ArrayList<>();
    for (StoredVersion stored : last) {
      SmartId id = stored.id();
      T entity = entities.get(id);
      if (entity != null) { // native SQL may have deleted the row
        EntityVersion version = stored.version();
        List<SmartId> others =
            isRoot(stored)
                ? taken.getOrDefault(stored.mark(), List.of()).stream()
                    .filter(other -> !other.equals(id))
                    .toList()
                : List.of();
        entries.add(
            new TrashEntry<>(
                id,
                entity,
                version.at(),
                version.actor(),
                version.reason(),
                hiddenRoots.contains(stored.root()) ? id : requireNonNull(stored.root()),
                others));
      }
    }
    return List.copyOf(entries);
  }

  @Override
  public <R extends @Nullable Object> R include(Supplier<R> work) {
    requireNonNull(work, "work must not be null");
    return trashing
        .references()
        .allowingDuring(session, () -> Visibility.include(trashing, session, work));
  }

  private <T> Map<SmartId, T> load(Class<T> type, SmartType smart, List<StoredVersion> versions) {
    List<Object> ids =
        versions.stream()
            .flatMap(stored -> smart.rowSpelledBy(stored.id()).stream())
            .map(row -> row.identifier(session))
            .toList();
    Map<SmartId, T> entities = new HashMap<>();
    Visibility.include(trashing, session, () -> session.byMultipleIds(type).multiLoad(ids)).stream()
        .filter(Objects::nonNull)
        .forEach(entity -> entities.put(model.rowOf(entity).id(), entity));
    return entities;
  }

  /**
   * Writes everything pending, so that the database and the history can be asked, and locks a row.
   */
  private RowState lock(RowRef row) {
    session.flush();
    trashing.versions().journal(session).write();
    RowState state = visible.lock(row).orElseThrow(() -> Refusals.unknown(row.id()));
    if (row.type().persister().hasWhereRestrictions() && row.load(session) == null) {
      throw new UnknownIdException(
          row.id(),
          row
              + " is outside the @SQLRestriction of its class, so no entity can stand for it. Change its row first.");
    }
    return state;
  }

  private VisibleHistory history() {
    return new VisibleHistory(trashing.versions(), session);
  }

  private boolean isRemovalPending(RowRef row) {
    TrashAction removal = RemovalNote.of(row.entryIn(session));
    return removal != null && !removal.isExecuted();
  }

  private static boolean isRoot(StoredVersion stored) {
    return stored.id().equals(stored.root());
  }
}
