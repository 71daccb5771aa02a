package dev.smartid.hibernate.internal.trash;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.write.Journal;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.ComposedIdPart;
import dev.smartid.hibernate.internal.model.ComposedRows;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.LinkEnds;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowLog;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.orm.Caches;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Trashes rows without their entities, for a bulk delete or a stateless session. As in JPA, nothing
 * cascades; composed children, links and rows with {@code @OnDelete(CASCADE)} do go along. Each row
 * is a delete of its own, and is restored alone.
 */
public final class BulkTrasher {
  private final SmartModel model;
  private final SharedSessionContractImplementor session;
  private final MarkWriter marks;
  private final SharedCaches caches;
  private final Journal journal;
  private final VisibleNames names;
  private final Set<SmartType> types = new HashSet<>();
  private final Map<SmartType, RowLog> guarded = new HashMap<>();

  private record Taken(RowState state, long mark, SmartId root) {}

  public BulkTrasher(TrashServices trash, SharedSessionContractImplementor session) {
    this.model = trash.model();
    this.session = session;
    this.caches = trash.caches(session);
    this.marks = new MarkWriter(trash, session);
    this.journal = trash.history().journal(session);
    this.names = trash.names(session);
  }

  /** Trashes one row, if it still has the @Version value that the application has seen. */
  public void trash(RowRef row, @Nullable Object lock) {
    RowState state =
        RowState.read(session, model.database(), List.of(row), RowLock.EXCLUSIVE).stream()
            .filter(found -> !found.isTrashed())
            .findFirst()
            .orElseThrow(() -> Refusals.stale(row, "was deleted by another transaction"));
    trash(
        List.of(new RowState(state.row(), 0, state.counter(), state.lock() == null ? null : lock)));
    finish();
    caches.invalidateQueries(session, types); // which a stateless session leaves undone
  }

  /** Trashes live rows that the transaction has locked. */
  public void trash(List<RowState> rows) {
    takeEach(rows);
    journal.flushed(false);
  }

  /** Trashes the locked children and links of rows that are about to be really deleted. */
  public void trashOrphans(List<RowState> rows) {
    takeEach(rows);
    finish();
    caches.invalidateQueries(session, types);
  }

  private void takeEach(List<RowState> rows) {
    take(
        rows.stream()
            .map(row -> new Taken(row, RemoveOperation.newMark(), row.row().id()))
            .toList());
  }

  /**
   * Adds to some removals what goes along without being loaded: the tag links of their entities,
   * whichever tenant made them, and the rows that the database's cascade would have deleted.
   */
  void trashDependents(List<TrashAction> marked) {
    SmartType type = model.tagLinkType();
    Map<RowRef, Taken> sources = new LinkedHashMap<>();

    for (TrashAction action : marked) {
      if (type == null && model.onDelete().cascadesFrom(action.type()).isEmpty()) {
        continue;
      }
      RowRef row = model.asStored(session, action.row());
      SmartId root = action.deletion().rootId(model, session);
      sources.put(row, new Taken(new RowState(row, 0, 0, null), action.deletion().mark(), root));
    }
    take(
        following(
            sources,
            type == null
                ? List.of()
                : LinkEnds.at(
                    model,
                    session,
                    type,
                    ComposedIdPart.PARENT,
                    sources.keySet(),
                    RowLock.EXCLUSIVE)));
    if (!types.isEmpty()) {
      finish();
      caches.invalidateQueries(session, types);
    }
  }

  private void take(List<Taken> first) {
    List<Taken> generation = first;
    while (!generation.isEmpty()) {
      marks.write(generation.stream().map(taken -> marks.move(taken.state, taken.mark)).toList());
      Map<RowRef, Taken> parents = new LinkedHashMap<>();
      for (Taken taken : generation) {
        note(taken.state.row(), taken.root);
        parents.put(taken.state.row(), taken);
      }
      List<RowState> held =
          new ArrayList<>(
              ComposedRows.children(model, session, parents.keySet(), RowLock.EXCLUSIVE));
      held.addAll(
          LinkEnds.at(model, session, ComposedIdPart.PARENT, parents.keySet(), RowLock.EXCLUSIVE));
      generation = following(parents, held);
    }
  }

  /**
   * The live ones among some children and links, and among the rows with {@code @OnDelete(CASCADE)}
   * to the parents, each in the delete of its parent.
   */
  private List<Taken> following(Map<RowRef, Taken> parents, List<RowState> held) {
    Map<RowRef, @Nullable Taken> causes = cascadedFrom(parents);
    List<RowState> rows =
        new ArrayList<>(
            RowState.read(session, model.database(), causes.keySet(), RowLock.EXCLUSIVE));
    held.forEach(
        row -> causes.putIfAbsent(row.row(), parents.get(model.parentOf(row.row()).orElseThrow())));
    rows.addAll(held);
    List<Taken> next = new ArrayList<>();
    for (RowState row : rows) {
      Taken parent = causes.remove(row.row());
      if (parent != null && !row.isTrashed()) {
        next.add(new Taken(row, parent.mark, parent.root));
      }
    }
    return next;
  }

  private Map<RowRef, @Nullable Taken> cascadedFrom(Map<RowRef, Taken> parents) {
    Map<RowRef, @Nullable Taken> causes = new LinkedHashMap<>();
    RowRef.keysByType(parents.keySet())
        .forEach(
            (type, keys) -> {
              for (Association toParent : model.onDelete().cascadesFrom(type)) {
                SmartType child = requireNonNull(toParent.ownerType());
                for (List<Object> chunk : Sql.chunks(keys)) {
                  for (Association.Pair pair :
                      toParent.livePairs(session, model.database(), chunk, Integer.MAX_VALUE)) {
                    Taken parent = parents.get(pair.target());
                    // A foreign key may spell its parent's key in another case.
                    causes.putIfAbsent(
                        child.row(pair.ownerKey()),
                        parent != null
                            ? parent
                            : parents.get(model.asStored(session, pair.target())));
                  }
                }
              }
            });
    return causes;
  }

  /**
   * Checks for references that forbid the delete, once all its rows are marked, and clears the
   * caches.
   */
  public void finish() {
    guarded
        .values()
        .forEach(
            log ->
                log.forEachBlock(
                    rows -> new DeleteGuards(model, session, rows).check(Set.of(), names)));
    for (SmartType type : types) {
      Stream<EntityPersister> owners =
          model.associationsTo(type).stream()
              .filter(association -> association.kind() == Association.Kind.INVERSE_ONE)
              .map(Association::owner);
      Caches.invalidate(
          session,
          Stream.concat(Stream.of(type.persister()), owners).toArray(EntityPersister[]::new));
    }
  }

  private void note(RowRef row, SmartId root) {
    journal.trashed(row, root);
    types.add(row.type());
    if (DeleteGuards.refuses(row.type())) {
      guarded.computeIfAbsent(row.type(), RowLog::new).add(row);
    }
    EntityEntry entry = row.entryIn(session);
    Object instance = row.instanceIn(session);
    if (entry != null && instance != null) {
      InstanceMarks.set(instance, true);
      NaturalIds.forget(session, entry.getPersister(), instance);
    }
  }
}
