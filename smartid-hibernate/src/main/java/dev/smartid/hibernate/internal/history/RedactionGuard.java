package dev.smartid.hibernate.internal.history;

import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.sql.RowLock;
import java.util.Arrays;
import java.util.List;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.Type;

/**
 * Keeps an entity that was loaded before a redaction from writing the redacted values back. It
 * fails as a stale {@code @Version} would, whether the entity has one or not.
 */
final class RedactionGuard {
  private RedactionGuard() {}

  /** Takes the {@code smartid_version} of a locked row, which each redaction raises. */
  static void check(
      Versions versions, SharedSessionContractImplementor session, RowRef row, long counter) {
    EntityEntry entry = row.entryIn(session);
    Object[] loaded = entry == null ? null : entry.getLoadedState();
    if (entry == null || loaded == null) {
      return;
    }
    Object seen = loaded[HiddenColumns.position(entry.getPersister(), HiddenColumns.COUNTER)];
    if (!Long.valueOf(counter).equals(seen)
        && isRedacted(versions, session, row)
        && (seen != null || isOutdated(versions, session, row, entry, counter))) {
      throw Refusals.stale(row, "was redacted after this session loaded it");
    }
  }

  private static boolean isRedacted(
      Versions versions, SharedSessionContractImplementor session, RowRef row) {
    return new ErasureTable(versions, session)
        .any(SmartEvent.Kind.REDACTED, List.of(versions.model().asStored(session, row).id()))
        .isPresent();
  }

  /** For an entity that a native query has loaded without the hidden columns. */
  private static boolean isOutdated(
      Versions versions,
      SharedSessionContractImplementor session,
      RowRef row,
      EntityEntry entry,
      long counter) {
    if (RowState.read(session, versions.model().flavor(), List.of(row), RowLock.NONE).stream()
        .anyMatch(inSnapshot -> inSnapshot.counter() != counter)) {
      return true;
    }
    EntityPersister persister = entry.getPersister();
    Object[] stored = persister.getDatabaseSnapshot(entry.getId(), session);
    int[] modified =
        persister.findModified(stored, entry.getLoadedState(), row.instanceIn(session), session);
    // A mutable value may only lack an equals method.
    return modified != null
        && Arrays.stream(modified)
            .anyMatch(
                i -> {
                  Type type = persister.getPropertyTypes()[i];
                  return stored[i] == null || type.isComponentType() || !type.isMutable();
                });
  }
}
