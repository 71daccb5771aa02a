package dev.smartid.hibernate.internal.history.store;

import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.List;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;

/**
 * A row as a version would have it now.
 *
 * @param entity the row's own class
 */
public record RowDocument(EntityPersister entity, String tenant, String json) {
  /** Reads a row that exists. */
  public static RowDocument of(
      HistoryServices history, SharedSessionContractImplementor session, RowRef ref) {
    RowReader.Row row =
        history.readerOf(ref.type()).read(session, List.of(ref.key()), RowLock.NONE).get(0);
    return new RowDocument(row.schema().persister(), row.tenant(), row.whole());
  }
}
