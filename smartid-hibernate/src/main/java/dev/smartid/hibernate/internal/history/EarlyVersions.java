package dev.smartid.hibernate.internal.history;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * The versions that a transaction has written before its commit. A rollback to a JDBC savepoint can
 * undo them without undoing the changes that they record, and Hibernate does not hear of it.
 *
 * <p>Such a rollback always undoes the newest write. So it is enough to remember how that left the
 * history of one entity, and to look at that entity again before the next write.
 */
final class EarlyVersions {
  private final Versions versions;
  private final SharedSessionContractImplementor session;
  private TouchLog rows = new TouchLog();
  private @Nullable SmartId newest;
  private boolean newestIsRead;
  private List<?> expected = List.of();

  EarlyVersions(Versions versions, SharedSessionContractImplementor session) {
    this.versions = versions;
    this.session = session;
  }

  /** Whether the application has gone on after a write. */
  boolean exist() {
    return newest != null && newestIsRead;
  }

  /** The last version of an entity has become another. */
  void changed(SmartId id) {
    newest = id;
    newestIsRead = false;
  }

  /** Versions have been written for these rows, and the application is about to go on. */
  void written(Map<RowRef, Touch> touched) {
    touched.forEach(rows::add);
    if (newest != null && !newestIsRead) {
      expected = lastVersionOf(newest);
      newestIsRead = true;
    }
  }

  /** Whether a rollback has undone any write since the last {@link #takeAll}. */
  boolean areUndone() {
    return exist() && !lastVersionOf(requireNonNull(newest)).equals(expected);
  }

  /** Forgets every row, and returns them all. */
  Map<RowRef, Touch> takeAll() {
    Map<RowRef, Touch> all = new LinkedHashMap<>();
    rows.forEachBlock(block -> block.forEach((row, touch) -> all.merge(row, touch, Touch::then)));
    rows = new TouchLog();
    newest = null;
    return all;
  }

  /** Without the time and actor, which the transaction itself may change. */
  private List<?> lastVersionOf(SmartId id) {
    return versions.table(session).versions(id, Paging.newest(1)).stream()
        .map(last -> List.of(last.number(), last.mark(), last.version().json()))
        .toList();
  }
}
