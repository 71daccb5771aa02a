package dev.smartid.hibernate.internal.history.write;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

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
   * Ends each entity's history with its former tenant, and makes its pending change a create.
   *
   * @param histories one for each tenant that an entity has had before the SQL, or has now
   */
  static void record(
      List<CapturedHistory> histories, Map<RowRef, PendingChange> rows, VersionAppender appender) {
    List<VersionAppender.Next> ends = new ArrayList<>();
    Map<RowRef, Long> tenants =
        histories.stream().collect(groupingBy(CapturedHistory::row, counting()));
    for (CapturedHistory each : histories) {
      if (tenants.getOrDefault(each.row(), 0L) == 1) {
        continue; // it has moved back, or has been deleted
      }
      StoredVersion last = each.last();
      if (last != null && appender.isOwn(last)) {
        throw new SmartIdException(
            "Native SQL has given %s to another tenant, after this transaction has written a version of it. Change the tenant in a transaction of its own."
                .formatted(each.row()));
      }
      if (!each.existed()) {
        requireNonNull(rows.get(each.row()))
            .startsAnew(each.tenant(), last == null ? 0 : last.number());
      } else if (last != null && last.action() != VersionAction.DELETED) {
        ends.add(VersionAppender.Next.deleted(each.asLastRecorded(), last));
      }
    }
    appender.append(ends);
  }
}
