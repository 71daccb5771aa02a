package dev.smartid.hibernate.internal.history.write;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.internal.db.CheckedInsert;
import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Probe;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.HistoryTable;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.VersionAction;
import dev.smartid.hibernate.internal.history.write.RowPredictor.Prediction;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.List;
import java.util.Objects;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Writes the version of a transaction's only row without reading anything. Java predicts the row
 * before and after its write, from the entity's states, and the database checks both:
 *
 * <ol>
 *   <li>An update runs only if the row is as it was loaded, so it overwrites nothing unrecorded.
 *   <li>The version is inserted only if the row is as predicted, and the last version is the loaded
 *       state. So it holds what the row holds, and nobody else's changes.
 * </ol>
 *
 * <p>If either check fails, the general route takes over.
 */
final class FastRoute {
  private final HistoryServices history;
  private final SharedSessionContractImplementor session;
  private final TransactionMetadata metadata;
  private final VersionAppender appender;

  /**
   * How far a row has got.
   *
   * @param sent whether its write has been run
   * @param written whether the row itself has been written
   * @param before the row before its update, if that is written
   * @param obstacle why the general route must write the version, or null if that is written
   */
  record Result(
      boolean sent, boolean written, RowReader.@Nullable Row before, @Nullable String obstacle) {
    static Result unwritten(String obstacle) {
      return new Result(false, false, null, obstacle);
    }
  }

  FastRoute(
      HistoryServices history,
      SharedSessionContractImplementor session,
      TransactionMetadata metadata,
      VersionAppender appender) {
    this.history = history;
    this.session = session;
    this.metadata = metadata;
    this.appender = appender;
  }

  /** Why no row of a type can take this route. Null if they can. */
  @Nullable String obstacleTo(SmartType type) {
    return history.predictors().of(session, type).obstacle();
  }

  /** Why the update of a row cannot take this route, whatever its values. Null if it can. */
  @Nullable String obstacleToUpdate(
      RowRef row, @Nullable Object @Nullable [] loaded, int @Nullable [] dirty) {
    String obstacle = obstacleTo(row);
    if (obstacle != null) {
      return obstacle;
    }
    EntityPersister persister = row.type().persister();
    long counter = loaded == null ? -1 : HiddenColumns.counterIn(persister, loaded);
    if (counter < 0
        || HiddenColumns.versionNumberIn(counter) == 0
        || history.predictors().takeWrongNumber(row)) {
      return "its loaded state or the number of its last version is not known";
    }
    return history.isUnversioned(persister, dirty) ? "a @NotVersioned field has changed" : null;
  }

  private @Nullable String obstacleTo(RowRef row) {
    if (metadata.used() != null) {
      return "the transaction has written versions already";
    }
    if (!Objects.equals(
        session.getJdbcTimeZone(),
        session.getFactory().getSessionFactoryOptions().getJdbcTimeZone())) {
      return "the session has a JDBC time zone of its own";
    }
    return obstacleTo(row.type());
  }

  /**
   * Writes the first version of a row.
   *
   * @param insert the row's insert, unless that has run
   * @param freshId whether the id is random and new, so that it can have no versions
   */
  Result insert(@Nullable Sql insert, RowRef row, @Nullable Object[] state, boolean freshId) {
    history.predictors().takeWrongNumber(row); // of an earlier row with this key
    String obstacle = obstacleTo(row);
    if (obstacle != null) {
      return Result.unwritten(obstacle);
    }
    Prediction after =
        predictorOf(row).predict(session, row, state, 0, HiddenColumns.FIRST_COUNTER);
    if (after == null) {
      return Result.unwritten("SQL cannot confirm one of its values");
    }
    VersionAppender.Next next =
        new VersionAppender.Next(after.row(), null, EntityVersion.Kind.CREATED, null);
    Sql earlierVersions =
        freshId
            ? null
            : new Sql("exists (select 1 from " + history.tableName() + " smartid_last where ")
                .add(isVersionOf(after.row()))
                .add(")");
    Probe earlierLife = history.capture().probeForEarlierLife(session, row, freshId);
    CheckedInsert.Outcome outcome =
        send(insert, next, rowAsPredicted(after, ""), earlierVersions, earlierLife);
    return new Result(
        true,
        outcome.written(),
        null,
        outcome.inserted() ? null : "the row is not as predicted, or its id has versions");
  }

  /**
   * Updates a live row, and writes its version.
   *
   * @param update sets {@code smartid_version} to one more than was loaded, and ends in its {@code
   *     where}
   * @param mark the mark that the update sets, or 0
   * @param root the entity whose removal trashes the row
   */
  Result update(
      Sql update,
      RowRef row,
      @Nullable Object[] loaded,
      @Nullable Object[] state,
      long mark,
      @Nullable SmartId root) {
    RowPredictor predictor = predictorOf(row);
    long counter = HiddenColumns.counterIn(row.type().persister(), loaded);
    Prediction before = predictor.predict(session, row, loaded, 0, counter);
    Prediction after = predictor.predict(session, row, state, mark, counter + 1);
    if (before == null || after == null || !before.row().tenant().equals(after.row().tenant())) {
      return Result.unwritten("SQL cannot confirm one of its values");
    }
    if (mark == 0 && before.row().document().equals(after.row().document())) {
      return Result.unwritten("no versioned field seems to have changed");
    }
    StoredVersion last =
        new StoredVersion(
            row.id(),
            before.row().tenant(),
            HiddenColumns.versionNumberIn(counter),
            metadata.transaction(),
            0,
            VersionAction.EDITED,
            0,
            null,
            before.row().document());
    Database database = history.model().database();
    Sql required =
        rowAsPredicted(
                after, ", " + history.tableName() + " smartid_last" + database.primaryKeyHint())
            .add(" and ")
            .add(isVersionOf(after.row()))
            .add(" and smartid_last.version_number = ?", Sql.value(last.number()))
            .add(" and smartid_last.trash_mark is null and ")
            .add(
                database.checkedInserts().isSameValue("smartid_last.state", true),
                Sql.text(last.json()))
            .add(
                " and smartid_last.changed_at <= ?",
                history.table(session).time(metadata.transaction().at()));
    CheckedInsert.Outcome outcome =
        send(
            update.add(predictor.condition(before)),
            new VersionAppender.Next(after.row(), last, EntityVersion.Kind.CHANGED, root),
            required,
            /* forbidden= */ null,
            /* probe= */ null);
    return outcome.written()
        ? new Result(
            true,
            true,
            before.row(),
            outcome.inserted() ? null : "the row or its last version is not as predicted")
        : Result.unwritten("the row has changed since it was loaded");
  }

  private CheckedInsert.Outcome send(
      @Nullable Sql write,
      VersionAppender.Next next,
      Sql required,
      @Nullable Sql forbidden,
      @Nullable Probe probe) {
    history.model().database().cluster(session); // refuses a connection that is not safe on one

    HistoryTable table = history.table(session);
    StoredVersion version = appender.versionOf(next);
    HistoryTable.Insert insert = table.insertOf(List.of(version));
    CheckedInsert.Outcome outcome =
        history
            .model()
            .database()
            .checkedInserts()
            .run(
                session,
                new CheckedInsert(
                    write,
                    insert.into(),
                    insert.rows().get(0),
                    required,
                    orQueued(forbidden, next.row().ref()),
                    probe,
                    appender.trashRecordOf(next, version)));
    if (outcome.written() && outcome.inserted()) {
      appender.appended(next, version);
      metadata.renewAfterWait(); // the time was taken before the write, which may have met a lock
      return outcome;
    }
    if (outcome.inserted()) { // another's write had left the row just as predicted
      table.delete(List.of(version));
    }
    metadata.forget();
    return new CheckedInsert.Outcome(outcome.written(), false);
  }

  /** What the capture has queued must get its versions first, or with this one. */
  private @Nullable Sql orQueued(@Nullable Sql forbidden, RowRef row) {
    Sql queued = history.capture().isQueued(session, row);
    if (queued == null) {
      return forbidden;
    }
    return forbidden == null ? queued : queued.add(" or ").add(forbidden);
  }

  /** A {@code from .. where ..} that finds a row if it is as predicted. */
  private Sql rowAsPredicted(Prediction prediction, String furtherTables) {
    RowRef row = prediction.row().ref();
    String table = row.type().key().table();
    return new Sql(
            "from "
                + table
                + history.model().database().primaryKeyHint()
                + furtherTables
                + " where ")
        .add(row.type().key().in(table, List.of(row.key())))
        .add(predictorOf(row).condition(prediction));
  }

  private static Sql isVersionOf(RowReader.Row row) {
    return new Sql("")
        .add(
            "smartid_last.entity_id = ? and smartid_last.tenant = ?",
            Sql.id(row.ref().id()),
            Sql.text(row.tenant()));
  }

  private RowPredictor predictorOf(RowRef row) {
    return history.predictors().of(session, row.type());
  }
}
