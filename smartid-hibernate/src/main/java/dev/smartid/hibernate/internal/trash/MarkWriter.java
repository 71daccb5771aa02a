package dev.smartid.hibernate.internal.trash;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.history.Journal;
import dev.smartid.hibernate.internal.model.Conflicts;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.sql.Jdbc;
import dev.smartid.hibernate.internal.sql.Sql;
import dev.smartid.hibernate.internal.sql.SqlColumn;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.engine.internal.Versioning;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Sets and clears marks, in batches, with the optimistic check of a delete. */
final class MarkWriter {
  private final Trashing trashing;
  private final SmartModel model;
  private final SessionImplementor session;
  private final Journal journal;

  private record Move(RowState from, long mark, @Nullable Object lock) {}

  MarkWriter(Trashing trashing, SessionImplementor session) {
    this.trashing = trashing;
    this.model = trashing.model();
    this.session = session;
    this.journal = trashing.versions().journal(session);
  }

  void trash(List<TrashAction> actions, Set<Removals.Link> released) {
    WritePaths.requireSupported(session, actions.get(0).row().type());
    DeleteGuards guards =
        new DeleteGuards(model, session, actions.stream().map(TrashAction::row).toList(), released);
    guards.lock();
    List<Move> moves = actions.stream().map(this::moveOf).toList();
    write(moves);
    Map<Deletion, SmartId> roots = new HashMap<>();
    for (int i = 0; i < actions.size(); i++) {
      TrashAction action = actions.get(i);
      journal.trashed(
          action.row(),
          roots.computeIfAbsent(
              action.deletion(), deletion -> model.asStored(session, deletion.root().row()).id()));
      InstanceMarks.set(action.getInstance(), true);
      setLockNumber(action.getInstance(), moves.get(i).lock);
    }
    guards.check();
  }

  /** Clears the marks of rows that the transaction has locked. */
  void untrash(List<RowState> rows) {
    write(rows.stream().map(row -> new Move(row, 0, nextLock(row))).toList());
    trashing
        .caches(session)
        .invalidateQueries(session, rows.stream().map(row -> row.row().type()).collect(toSet()));
  }

  private Move moveOf(TrashAction action) {
    EntityEntry entry = session.getPersistenceContextInternal().getEntry(action.getInstance());
    RowState live =
        new RowState(action.row(), 0, entry == null ? action.getVersion() : entry.getVersion());
    return new Move(live, action.deletion().mark(), nextLock(live));
  }

  private @Nullable Object nextLock(RowState row) {
    EntityPersister persister = row.row().type().persister();
    return row.lock() == null
        ? null
        : Versioning.increment(row.lock(), persister.getVersionMapping(), session);
  }

  private void setLockNumber(Object entity, @Nullable Object lock) {
    EntityEntry entry = session.getPersistenceContextInternal().getEntry(entity);
    if (lock != null && entry != null) {
      if (entry.getLoadedState() != null) {
        Versioning.setVersion(entry.getLoadedState(), lock, entry.getPersister());
      }
      entry.postUpdate(entity, entry.getLoadedState(), lock);
    }
  }

  private void write(List<Move> moves) {
    List<RowRef> rows = moves.stream().map(move -> move.from.row()).toList();
    journal.changing(rows);
    trashing.caches(session).lock(session, rows);
    moves.stream()
        .collect(groupingBy(this::statement, LinkedHashMap::new, toList()))
        .forEach(
            (sql, batch) -> {
              int[] counts =
                  Jdbc.batch(session, sql, batch.stream().map(MarkWriter::parameters).toList());
              for (int i = 0; i < counts.length; i++) {
                if (counts[i] == 0) {
                  throw Conflicts.stale(
                      batch.get(i).from.row(), "was changed or deleted by another transaction");
                }
              }
            });
  }

  private String statement(Move move) {
    SmartType type = move.from.row().type();
    String lock = move.lock == null ? null : requireNonNull(type.lock()).name() + " = ?";
    return "update "
        + type.table()
        + " set "
        + HiddenColumns.MARK
        + " = ?"
        + (lock == null ? "" : ", " + lock)
        + " where "
        + type.key().name()
        + " = ? and "
        + HiddenColumns.MARK
        + " = ?"
        + (lock == null ? "" : " and " + lock);
  }

  private static List<Sql.Parameter> parameters(Move move) {
    SmartType type = move.from.row().type();
    Sql.Parameter key = type.key().parameter(move.from.row().key());
    if (move.lock == null) {
      return List.of(Sql.value(move.mark), key, Sql.value(move.from.mark()));
    }
    SqlColumn lock = requireNonNull(type.lock());
    return List.of(
        Sql.value(move.mark),
        lock.parameter(move.lock),
        key,
        Sql.value(move.from.mark()),
        lock.parameter(move.from.lock()));
  }
}
