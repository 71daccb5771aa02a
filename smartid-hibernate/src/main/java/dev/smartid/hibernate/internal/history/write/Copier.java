package dev.smartid.hibernate.internal.history.write;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.JsonSql;
import dev.smartid.hibernate.internal.db.JsonSql.Given;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlTemplate;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import dev.smartid.hibernate.internal.history.write.CopyStatement.Case;
import dev.smartid.hibernate.internal.history.write.CopyStatement.Form;
import dev.smartid.hibernate.internal.history.write.CopyStatement.Value;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.exception.ConstraintViolationException;
import org.jspecify.annotations.Nullable;

/**
 * Has the database make versions of its own rows, which takes one statement and no select. Whatever
 * that statement passes over is left to the {@link VersionWriter}.
 */
final class Copier {

  private final HistoryServices versions;
  private final SharedSessionContractImplementor session;
  private final TransactionMetadata stamp;
  private final PendingEvents events;

  private record Group(SmartType type, Case kind) {}

  Copier(
      HistoryServices versions,
      SharedSessionContractImplementor session,
      TransactionMetadata stamp,
      PendingEvents events) {
    this.versions = versions;
    this.session = session;
    this.stamp = stamp;
    this.events = events;
  }

  /** Writes the versions of those rows that it can, and takes these rows out. */
  void copy(Map<RowRef, PendingChange> due) {
    Map<Group, List<RowRef>> groups = new LinkedHashMap<>();
    due.forEach(
        (row, touch) -> {
          Case kind = caseOf(touch);
          if (kind != null) {
            groups
                .computeIfAbsent(new Group(row.type(), kind), group -> new ArrayList<>())
                .add(row);
          }
        });
    groups.forEach(
        (group, rows) -> {
          CopyStatement statement = versions.copyOf(session, group.type);
          if (statement != null && rows.size() >= statement.json().fewestRows()) {
            rows.removeIf(row -> !statement.json().canGive(row.key().toString()));
            Sql.chunks(rows).forEach(chunk -> copy(statement, group.kind, chunk, due));
          }
        });
  }

  /** Whether {@link #sendWith} can take a row. */
  boolean canSend(RowRef row, PendingChange touch) {
    return versions.model().database().sendsStatementsTogether()
        && caseOf(touch) != null
        && versions.copyOf(session, row.type()) != null;
  }

  /**
   * Runs a row's write and the statement for its version in one round trip, and takes the row out
   * if that wrote the version.
   *
   * @return the row count of the write
   */
  int sendWith(Sql write, RowRef row, Map<RowRef, PendingChange> due) {
    return copyOne(requireNonNull(versions.copyOf(session, row.type())), write, row, due);
  }

  private int copyOne(
      CopyStatement statement, @Nullable Sql write, RowRef row, Map<RowRef, PendingChange> due) {
    PendingChange touch = requireNonNull(due.get(row));
    Case kind = requireNonNull(caseOf(touch));
    TransactionInfo commit = stamp.commit();
    SqlTemplate<Value> template =
        statement.of(new Form(kind, true, commit.isAttributed(), events.needsNumber(kind)));
    Sql.Parameter id = Sql.id(row.id());
    Function<Value, Sql.Parameter> values =
        value ->
            switch (value) {
              case ID -> id;
              case KEY -> row.type().key().columns().get(0).parameter(row.key());
              case ROOT -> Sql.id(requireNonNull(touch.trashedWith));
              default -> valueOf(commit, value);
            };
    long[] number = {0};
    List<Integer> counts =
        Jdbc.execute(
            session,
            write == null ? template.fill(values) : template.after(write, values),
            List.of(),
            result -> number[0] = result.getLong(2));
    if (counts.get(counts.size() - 1) > 0) {
      copied(row, number[0], kind, due);
    }
    return counts.get(0);
  }

  private void copy(
      CopyStatement statement, Case kind, List<RowRef> rows, Map<RowRef, PendingChange> due) {
    Database database = versions.model().database();
    if (rows.size() == 1 && statement.hasSingleForm()) {
      copyOne(statement, null, rows.get(0), due);
      return;
    }
    Map<String, RowRef> byId = new HashMap<>(2 * rows.size());
    List<Given> given = new ArrayList<>(rows.size());
    for (RowRef row : rows) {
      String id = row.id().toString();
      byId.put(id, row);
      PendingChange touch = requireNonNull(due.get(row));
      given.add(
          new Given(
              id,
              row.type().keyIsId() ? null : row.key().toString(),
              Objects.toString(touch.trashedWith, null),
              kind.isFirst() ? null : Long.toString(touch.previous)));
    }
    TransactionInfo commit = stamp.commit();
    Sql sql =
        statement
            .of(new Form(kind, false, commit.isAttributed(), true))
            .fill(
                value ->
                    switch (value) {
                      case ID -> statement.json().idsOf(given);
                      case KEY -> JsonSql.columnOf(given, Given::key);
                      case ROOT -> JsonSql.columnOf(given, Given::root);
                      case PREVIOUS -> JsonSql.columnOf(given, Given::previous);
                      case LOWEST_ID -> Sql.text(Collections.min(byId.keySet()));
                      case HIGHEST_ID -> Sql.text(Collections.max(byId.keySet()));
                      default -> valueOf(commit, value);
                    });
    List<Map.Entry<RowRef, Long>> written = new ArrayList<>(rows.size());
    try {
      Jdbc.execute(
          session,
          sql,
          database.returning(CopyStatement.RETURNED).isEmpty() ? CopyStatement.RETURNED : List.of(),
          result ->
              written.add(
                  Map.entry(requireNonNull(byId.get(result.getString(1))), result.getLong(2))));
    } catch (ConstraintViolationException taken) {
      if (database.abortsOnError()) {
        throw Refusals.stale(
            rows.get(0), "or a row written with it was changed by another transaction");
      }
      return; // a row has later versions than the one that it was compared with
    }
    for (Map.Entry<RowRef, Long> version : written) {
      copied(version.getKey(), version.getValue(), kind, due);
    }
  }

  private void copied(RowRef row, long number, Case kind, Map<RowRef, PendingChange> due) {
    events.copied(row, number, kind);

    due.remove(row);
  }

  private Sql.Parameter valueOf(TransactionInfo commit, Value value) {
    return switch (value) {
      case CHANGE -> Sql.text(commit.change());
      case TIME -> Sql.value(versions.model().database().timeValue(commit.at()));
      case ACTOR -> Sql.text(commit.actor());
      case REASON -> Sql.text(commit.reason());
      default -> throw new IllegalArgumentException(value.name());
    };
  }

  private static @Nullable Case caseOf(PendingChange touch) {
    if (touch.rewrites) {
      return null;
    }
    if (touch.trashedWith != null) {
      return touch.created ? null : Case.TRASHED;
    }
    if (touch.created) {
      return touch.freshId ? Case.FRESH : Case.CREATED;
    }
    return touch.expectsLive && !touch.comparesFields ? Case.CHANGED : null;
  }
}
