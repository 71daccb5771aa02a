package dev.smartid.hibernate.internal.history;

import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.List;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an entity that was loaded before a redaction from writing the redacted values back. It
 * fails as a stale {@code @Version} would, whether the entity has one or not.
 */
final class RedactionGuard {
  private RedactionGuard() {}

  /** Takes the {@code smartid_version} of a locked row, which each redaction raises. */
  static void check(
      Versions versions,
      SharedSessionContractImplementor session,
      RowRef row,
      @Nullable Long counter) {
    EntityEntry entry = counter == null ? null : row.entryIn(session);
    Object[] loaded = entry == null ? null : entry.getLoadedState();
    if (entry != null
        && loaded != null
        && loaded[HiddenColumns.position(entry.getPersister(), HiddenColumns.COUNTER)]
            instanceof Long seen
        && !seen.equals(counter)
        && new ErasureTable(versions, session)
            .any(SmartEvent.Kind.REDACTED, List.of(versions.model().asStored(session, row).id()))
            .isPresent()) {
      throw Refusals.stale(row, "was redacted after this session loaded it");
    }
  }
}
