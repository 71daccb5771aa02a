package dev.smartid.hibernate.internal.history.write;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import dev.smartid.hibernate.internal.model.Refusals;
import java.util.List;
import java.util.Objects;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.exception.ConstraintViolationException;
import org.jspecify.annotations.Nullable;

/** Inserts the versions of one transaction, with its time, actor and reason. */
final class VersionAppender {
  private final HistoryServices versions;
  private final SharedSessionContractImplementor session;
  private final TransactionMetadata stamp;
  private final PendingEvents events;

  /**
   * A version that is due.
   *
   * @param before the version that it follows
   * @param root the entity whose removal took the row, if that is not the one that {@code before}
   *     names
   */
  record Next(
      RowReader.Row row,
      @Nullable StoredVersion before,
      EntityVersion.Kind kind,
      @Nullable SmartId root) {
    long number() {
      return before == null ? 1 : before.number() + 1;
    }
  }

  VersionAppender(
      HistoryServices versions,
      SharedSessionContractImplementor session,
      TransactionMetadata stamp,
      PendingEvents events) {
    this.versions = versions;
    this.session = session;
    this.stamp = stamp;
    this.events = events;
  }

  /** Whether a version records this transaction's changes. */
  boolean isOwn(StoredVersion stored) {
    TransactionInfo own = stamp.used();
    return own != null
        && stored.version().kind() != EntityVersion.Kind.BASELINE
        && stored.version().change().equals(own.change());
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
      versions.table(session).insert(appended);
    } catch (ConstraintViolationException taken) {
      throw Refusals.stale(
          due.get(0).row.ref(),
          (due.size() > 1 ? "or a row written with it " : "")
              + "was changed by another transaction");
    }
    for (int i = 0; i < appended.size(); i++) {
      StoredVersion before = due.get(i).before;
      if (before != null) {
        stamp.follows(before.version().at());
      }
      events.appended(before, appended.get(i));
    }
    return appended;
  }

  private StoredVersion versionOf(Next next) {
    TransactionInfo shared = stamp.commit();
    RowReader.Row row = next.row;
    SmartId id = row.ref().id();
    boolean baseline = next.kind == EntityVersion.Kind.BASELINE;
    boolean live = row.mark() == 0;
    SmartId root = next.root != null ? next.root : rootOf(row, next.before);
    return new StoredVersion(
        new EntityVersion(
            id,
            next.number(),
            shared.change(),
            shared.at(),
            baseline ? null : shared.actor(),
            baseline ? null : shared.reason(),
            live ? EntityVersion.Status.LIVE : EntityVersion.Status.TRASHED,
            next.kind,
            row.document()),
        row.tenant(),
        row.mark(),
        live ? null : Objects.requireNonNullElse(root, id));
  }

  /** The entity whose removal took a row, if a version is of the same delete. */
  static @Nullable SmartId rootOf(RowReader.Row row, @Nullable StoredVersion version) {
    return version != null && version.mark() == row.mark() ? version.root() : null;
  }
}
