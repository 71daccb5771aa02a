package dev.smartid.hibernate.internal.history.write;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.VersionAction;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Entities that the transaction's native SQL has given to another tenant. As with outside SQL, such
 * an entity is deleted for the one tenant, and created for the other.
 */
final class TenantMoves {
  private TenantMoves() {}

  /**
   * Ends each entity's history with its former tenant, and points its pending change at the history
   * of the tenant that has it now.
   *
   * @param histories one for each tenant that an entity has had before the SQL, or has now
   */
  static void record(
      List<DueVersions> histories, Map<RowRef, PendingChange> rows, VersionAppender appender) {
    List<VersionAppender.Next> ends = new ArrayList<>();
    for (DueVersions each : histories) {
      StoredVersion last = each.last();
      boolean hasOwnVersion = last != null && appender.isOwn(last);
      PendingChange change = requireNonNull(rows.get(each.row()));
      if (!each.isWithAnotherTenant()) {
        change.movedTo(each.tenant(), hasOwnVersion);
      } else if (hasOwnVersion) {
        throw new SmartIdException(
            "Native SQL has given %s to another tenant, after this transaction has written a version of it. Change the tenant in a transaction of its own."
                .formatted(each.row()));
      } else if (last != null && last.action() != VersionAction.DELETED) {
        ends.add(VersionAppender.Next.deleted(each.asLastRecorded(), last));
      }
    }
    appender.append(ends);
  }
}
