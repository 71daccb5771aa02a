package dev.smartid.hibernate.internal.history;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.history.CopyStatement.Case;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.sql.Jdbc;
import dev.smartid.hibernate.internal.sql.JsonSql.Given;
import dev.smartid.hibernate.internal.sql.Sql;
import dev.smartid.hibernate.internal.sql.SqlFlavor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.exception.ConstraintViolationException;
import org.jspecify.annotations.Nullable;

/**
 * Has the database make versions of its own rows, which takes one statement and no select. Whatever
 * that statement passes over is left to the {@link VersionWriter}.
 */
final class Copier {
  /** What the statement returns for each version. */
  static final List<String> RETURNED = List.of("entity_id", "version_number");

  private final Versions versions;
  private final SharedSessionContractImplementor session;
  private final Stamp stamp;
  private final Events events;

  private record Group(SmartType type, Case kind) {}

  Copier(Versions versions, SharedSessionContractImplementor session, Stamp stamp, Events events) {
    this.versions = versions;
    this.session = session;
    this.stamp = stamp;
    this.events = events;
  }

  /** Writes the versions of those counted rows that it can, and returns these rows. */
  List<RowRef> copy(Map<RowRef, Touch> touched) {
    Map<Group, List<RowRef>> groups = new LinkedHashMap<>();
    touched.forEach(
        (row, touch) -> {
          Case kind = caseOf(touch);
          if (kind != null) {
            groups
                .computeIfAbsent(new Group(row.type(), kind), group -> new ArrayList<>())
                .add(row);
          }
        });
    List<RowRef> copied = new ArrayList<>();
    groups.forEach(
        (group, rows) -> {
          CopyStatement statement = versions.copyOf(session, group.type);
          if (statement != null && rows.size() >= statement.fewestRows()) {
            rows.removeIf(row -> !statement.canName(row));
            Sql.chunks(rows).forEach(chunk -> copy(statement, group.kind, chunk, touched, copied));
          }
        });
    return copied;
  }

  /** Whether {@link #sendWith} can take a row. */
  boolean canSend(RowRef row, Touch touch) {
    return versions.model().flavor().sendsStatementsTogether()
        && touch.counted == 1
        && caseOf(touch) != null
        && versions.copyOf(session, row.type()) != null;
  }

  /**
   * Runs a row's write and the statement for its version in one round trip.
   *
   * @param done runs if the version was written
   * @return the row count of the write
   */
  int sendWith(Sql write, RowRef row, Touch touch, Runnable done) {
    Case kind = requireNonNull(caseOf(touch));
    Sql copy =
        requireNonNull(versions.copyOf(session, row.type()))
            .sql(kind, List.of(given(row, touch)), stamp.commit());
    return Jdbc.execute(
        session,
        write.add("; ").add(copy),
        List.of(),
        result -> {
          events.copied(row, result.getLong(2), kind);
          done.run();
        });
  }

  private void copy(
      CopyStatement statement,
      Case kind,
      List<RowRef> rows,
      Map<RowRef, Touch> touched,
      List<RowRef> copied) {
    Map<String, RowRef> byId = new HashMap<>();
    List<Given> all = new ArrayList<>(rows.size());
    for (RowRef row : rows) {
      Given given = given(row, requireNonNull(touched.get(row)));
      byId.put(given.id(), row);
      all.add(given);
    }
    SqlFlavor flavor = versions.model().flavor();
    Map<RowRef, Long> numbers = new LinkedHashMap<>();
    try {
      Jdbc.execute(
          session,
          statement.sql(kind, all, stamp.commit()),
          flavor.returning(RETURNED).isEmpty() ? RETURNED : List.of(),
          result -> numbers.put(requireNonNull(byId.get(result.getString(1))), result.getLong(2)));
    } catch (ConstraintViolationException taken) {
      if (flavor.abortsOnError()) {
        throw taken;
      }
      return; // a counter is behind its history, as after a rollback to a savepoint
    }
    numbers.forEach((row, number) -> events.copied(row, number, kind));
    copied.addAll(numbers.keySet());
  }

  private static Given given(RowRef row, Touch touch) {
    return new Given(
        row.key().toString(), row.id().toString(), Objects.toString(touch.trashedWith, null));
  }

  private static @Nullable Case caseOf(Touch touch) {
    if (touch.found) {
      return null;
    }
    if (touch.trashedWith != null) {
      return touch.created ? null : Case.TRASHED;
    }
    if (touch.created) {
      return touch.freshId ? Case.FRESH : Case.CREATED;
    }
    return (touch.expectsLive || touch.inBulk) && !touch.changedUnversioned ? Case.CHANGED : null;
  }
}
