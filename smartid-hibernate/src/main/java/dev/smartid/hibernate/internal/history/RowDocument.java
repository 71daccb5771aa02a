package dev.smartid.hibernate.internal.history;

import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.sql.RowLock;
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
      Versions versions, SharedSessionContractImplementor session, RowRef ref) {
    RowReader.Row row =
        versions.readerOf(ref.type()).read(session, List.of(ref.key()), RowLock.NONE).get(0);
    return new RowDocument(row.shape().persister(), row.tenant(), row.document());
  }
}
