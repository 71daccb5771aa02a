package dev.smartid.hibernate.internal.trash;

import static java.util.stream.Collectors.toSet;

import dev.smartid.hibernate.internal.db.AutoUpdatedColumns;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.write.Journal;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.orm.VersionValues;
import dev.smartid.hibernate.internal.transactions.WritePaths;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Sets and clears the {@code smartid_trashed} column, the mark, in batches and with the optimistic
 * check of a delete.
 */
final class MarkWriter {
  private final TrashServices trash;
  private final SmartModel model;
  private final SharedSessionContractImplementor session;
  private final Journal journal;

  /** A row as it is expected to be, with its new mark and its next {@code @Version} value. */
  record Move(RowState from, long mark, @Nullable Object nextVersion) {
    RowRef row() {
      return from.row();
    }
  }

  MarkWriter(TrashServices trash, SharedSessionContractImplementor session) {
    this.trash = trash;
    this.model = trash.model();
    this.session = session;
    this.journal = trash.history().journal(session);
  }

  /** Marks the rows of removed entities. */
  void trash(List<TrashAction> actions) {
    WritePaths.beforeWrite(session, "Removing", actions.get(0).row());
    List<RowRef> rows = TrashAction.rowsOf(actions);
    new DeleteGuards(model, session, rows).lock();
    actions.forEach(action -> LoadedColumns.check(model, session, action));
    trash.caches(session).lock(session, rows);
    List<Move> moves = new ArrayList<>(actions.size());
    actions.forEach(action -> moves.add(move(stateOf(action), action.deletion().mark())));
    if (actions.size() > 1 || !trashFast(actions.get(0), moves.get(0))) {
      journal.changing(rows);
      for (int i = 0; i < actions.size(); i++) {
        journal.trashed(rows.get(i), actions.get(i).deletion().rootId(model, session));
      }
      store(moves);
      actions.stream().filter(action -> !action.changes().isEmpty()).forEach(this::writeChanges);
    }
    for (int i = 0; i < actions.size(); i++) {
      TrashAction action = actions.get(i);
      InstanceMarks.set(action.getInstance(), true);
      NaturalIds.forget(session, action.getPersister(), action.getInstance());
      setVersion(action.getInstance(), moves.get(i).nextVersion);
    }
  }

  private void writeChanges(TrashAction action) {
    trash.history().largeObjects().noteBeforeUpdate(session, List.of(action.row()));
    action.changes().write(model, session, action.row(), action.deletion().mark());
  }

  /** Marks a row on the fast route, if that can be done. */
  private boolean trashFast(TrashAction action, Move move) {
    RowRef row = move.row();
    EntityEntry entry = session.getPersistenceContextInternal().getEntry(action.getInstance());
    @Nullable Object[] loaded = entry == null ? null : entry.getLoadedState();
    if (loaded == null
        || !action.changes().isEmpty()
        || !model.furtherMarksOf(row.type()).isEmpty()
        || !journal.mayUpdateFast(row, loaded, new int[0])) {
      return false;
    }
    EntityPersister persister = row.type().persister();
    @Nullable Object[] state = loaded.clone();
    if (move.nextVersion != null) {
      state[VersionValues.positionIn(persister)] = move.nextVersion;
    }
    Sql update =
        new MarkStatements(
                session,
                journal,
                row.type().key(),
                move.nextVersion == null ? null : row.type().lock())
            .statementFor(move, HiddenColumns.counterIn(persister, loaded) + 1);
    return journal.sendUpdate(
        update, row, loaded, state, move.mark, action.deletion().rootId(model, session));
  }

  /** Clears the marks of rows that the transaction has locked. */
  void untrash(List<RowState> rows) {
    trash.caches(session).lock(session, rows.stream().map(RowState::row).toList());
    write(rows.stream().map(row -> move(row, 0)).toList());
    rows.forEach(row -> journal.restored(row.row()));
    trash
        .caches(session)
        .invalidateQueries(session, rows.stream().map(row -> row.row().type()).collect(toSet()));
  }

  Move move(RowState row, long mark) {
    EntityPersister persister = row.row().type().persister();
    return new Move(
        row, mark, row.lock() == null ? null : VersionValues.next(persister, row.lock(), session));
  }

  void write(List<Move> moves) {
    trash
        .references()
        .beforeTrashing(session, moves.stream().map(move -> move.row().type()).collect(toSet()));
    journal.changing(moves.stream().map(Move::row).toList());
    store(moves);
  }

  private void store(List<Move> moves) {

    Map<SmartType, Map<Object, Move>> byType = new LinkedHashMap<>();
    for (Move move : moves) {
      byType
          .computeIfAbsent(move.row().type(), type -> new LinkedHashMap<>())
          .put(move.row().key(), move);
    }
    byType.forEach(
        (type, unwritten) -> {
          List<Move> own = List.copyOf(unwritten.values());
          type.byTable(session, List.copyOf(unwritten.keySet()))
              .forEach((table, keys) -> store(type, table, keys, unwritten));
          if (!unwritten.isEmpty()) {
            throw Refusals.stale(
                unwritten.values().iterator().next().row(),
                "was changed or deleted by another transaction");
          }
          for (KeyColumns table : model.furtherMarksOf(type)) {
            Jdbc.batch(
                session,
                "update "
                    + table.table()
                    + " set "
                    + HiddenColumns.MARK
                    + " = ?"
                    + AutoUpdatedColumns.keep(session, model.database(), table.table())
                    + " where "
                    + table.matches(""),
                own.stream()
                    .map(
                        move ->
                            Stream.concat(
                                    Stream.of(Sql.value(move.mark)),
                                    table.parameters(move.row().key()).stream())
                                .toList())
                    .toList());
          }
        });
  }

  /** Takes the rows that were as expected out of the unwritten ones. */
  private void store(
      SmartType type, KeyColumns table, List<Object> keys, Map<Object, Move> unwritten) {
    List<Move> withoutVersion = new ArrayList<>();
    List<Move> withVersion = new ArrayList<>();
    for (Object key : keys) {
      Move move = unwritten.get(key);
      if (move != null) {
        (move.nextVersion == null ? withoutVersion : withVersion).add(move);
      }
    }
    new MarkStatements(session, journal, table, null)
        .write(withoutVersion)
        .forEach(unwritten::remove);
    new MarkStatements(session, journal, table, type.lock())
        .write(withVersion)
        .forEach(unwritten::remove);
  }

  private RowState stateOf(TrashAction action) {
    EntityEntry entry = session.getPersistenceContextInternal().getEntry(action.getInstance());
    return new RowState(
        action.row(), 0, 0, entry == null ? action.getVersion() : entry.getVersion());
  }

  private void setVersion(Object entity, @Nullable Object nextVersion) {
    EntityEntry entry = session.getPersistenceContextInternal().getEntry(entity);
    if (nextVersion != null && entry != null) {
      VersionValues.afterUpdate(entity, entry, nextVersion);
    }
  }
}
