package dev.smartid.hibernate.internal.history.write;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.PartsWriter;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import dev.smartid.hibernate.internal.history.store.VersionAction;
import dev.smartid.hibernate.internal.model.Refusals;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.exception.ConstraintViolationException;
import org.jspecify.annotations.Nullable;

/** Inserts the versions of one transaction, with its time, actor and reason. */
final class VersionAppender {
  private final HistoryServices history;
  private final SharedSessionContractImplementor session;
  private final TransactionMetadata metadata;
  private final PendingEvents events;
  private final TrashRecorder trash;
  private final LargeCollections large;

  /**
   * A version that is due.
   *
   * @param before the version that it follows
   * @param root the entity whose removal took the row, if that is not the one that {@code before}
   *     names
   * @param deleted whether the row is gone, and this is its last state
   */
  record Next(
      RowReader.Row row,
      @Nullable StoredVersion before,
      EntityVersion.Kind kind,
      @Nullable SmartId root,
      boolean deleted) {
    Next(
        RowReader.Row row,
        @Nullable StoredVersion before,
        EntityVersion.Kind kind,
        @Nullable SmartId root) {
      this(row, before, kind, root, false);
    }

    static Next deleted(RowReader.Row row, StoredVersion before) {
      return new Next(row, before, EntityVersion.Kind.CHANGED, null, true);
    }

    long number() {
      return before == null ? 1 : before.number() + 1;
    }
  }

  VersionAppender(
      HistoryServices history,
      SharedSessionContractImplementor session,
      TransactionMetadata metadata,
      PendingEvents events,
      TrashRecorder trash,
      LargeCollections large) {
    this.large = large;
    this.history = history;
    this.session = session;
    this.metadata = metadata;
    this.events = events;
    this.trash = trash;
  }

  /** Whether a version records this transaction's changes. */
  boolean isOwn(StoredVersion stored) {
    TransactionInfo own = metadata.used();
    return own != null
        && stored.action() != VersionAction.FOUND
        && stored.transaction().number() == own.number()
        && stored.transaction().at().equals(own.at());
  }

  /**
   * Inserts versions, and returns them. If that fails, the listeners hear of none of them.
   *
   * @throws OptimisticLockException if a transaction that the snapshot does not show has taken one
   *     of their numbers
   */
  List<StoredVersion> append(List<Next> due) {
    List<StoredVersion> appended = due.stream().map(this::versionOf).toList();
    try {
      history.table(session).insert(appended);
    } catch (ConstraintViolationException taken) {
      throw Refusals.stale(
          due.get(0).row.ref(),
          (due.size() > 1 ? "or a row written with it " : "")
              + "was changed by another transaction");
    }
    new PartsWriter(history, session)
        .append(
            IntStream.range(0, due.size())
                .mapToObj(
                    i ->
                        new PartsWriter.Step(
                            due.get(i).before, appended.get(i), due.get(i).row.texts()))
                .toList(),
            large::textOf);
    for (int i = 0; i < appended.size(); i++) {
      StoredVersion before = due.get(i).before;
      appended(due.get(i), appended.get(i));
      if (appended.get(i).mark() != 0 || (before != null && before.mark() != 0)) {
        recordInTrash(trash, due.get(i).row, appended.get(i));
      }
    }
    trash.write();
    return appended;
  }

  /**
   * The transaction has taken back its own version of a row. The next {@link #append} takes back
   * what that version did to the row's trash record.
   */
  void withdrawn(RowReader.Row row, @Nullable StoredVersion before, StoredVersion own) {
    if (own.mark() != (before == null ? 0 : before.mark())) {
      recordInTrash(trash, row, before);
    }
  }

  /** Makes a row's trash record agree with its last version. */
  static void recordInTrash(TrashRecorder trash, RowReader.Row row, @Nullable StoredVersion last) {
    TrashRecorder.Trashed trashed = last == null ? null : trashed(row, last);
    if (trashed == null) {
      trash.untrashed(row.ref().id(), row.tenant());
    } else {
      trash.trashed(trashed);
    }
  }

  private static TrashRecorder.@Nullable Trashed trashed(RowReader.Row row, StoredVersion version) {
    return version.root() == null
        ? null
        : new TrashRecorder.Trashed(
            version.id(),
            version.tenant(),
            row.schema().name(),
            version.mark(),
            version.root(),
            version.transaction(),
            version.action() == VersionAction.FOUND);
  }

  /** A version has been inserted. */
  void appended(Next next, StoredVersion version) {
    if (next.before != null) {
      metadata.follows(next.before.transaction().at());
    }
    events.appended(next.before, version);
  }

  /** Makes the insert of a trashed version's record in the trash, from a {@code from} clause. */
  @Nullable Function<@Nullable Sql, Sql> trashRecordOf(Next next, StoredVersion version) {
    TrashRecorder.Trashed trashed = trashed(next.row, version);
    return trashed == null ? null : source -> trash.statementFor(trashed, source);
  }

  StoredVersion versionOf(Next next) {
    TransactionInfo shared = metadata.transaction();
    RowReader.Row row = next.row;
    SmartId id = row.ref().id();
    SmartId root = next.root != null ? next.root : rootOf(row, next.before);
    VersionAction action = actionOf(next);
    return new StoredVersion(
        id,
        row.tenant(),
        next.number(),
        action == VersionAction.FOUND ? shared.by(null, null) : shared,
        metadata.nextBlock(),
        action,
        row.mark(),
        row.mark() == 0 ? null : Objects.requireNonNullElse(root, id),
        row.document());
  }

  private VersionAction actionOf(Next next) {
    long markBefore = next.before == null ? 0 : next.before.mark();
    if (next.deleted) {
      return VersionAction.DELETED;
    }
    if (next.kind != EntityVersion.Kind.CHANGED) {
      return next.kind == EntityVersion.Kind.CREATED ? VersionAction.CREATED : VersionAction.FOUND;
    }
    boolean live = next.row.mark() == 0;
    VersionAction move = live ? VersionAction.RESTORED : VersionAction.TRASHED;
    return events.actionOf(
        next.row.ref().id(), live, next.row.mark() == markBefore ? VersionAction.EDITED : move);
  }

  /** The entity whose removal took a row, if a version is of the same delete. */
  static @Nullable SmartId rootOf(RowReader.Row row, @Nullable StoredVersion version) {
    return version != null && version.mark() == row.mark() ? version.root() : null;
  }
}
