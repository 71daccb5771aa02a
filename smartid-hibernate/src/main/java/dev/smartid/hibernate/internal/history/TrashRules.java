package dev.smartid.hibernate.internal.history;

import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.schema.UniqueIndex;
import dev.smartid.hibernate.internal.sql.SqlColumn;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.service.Service;

/**
 * What a revert asks of the trash, which itself depends on this package. It is a service of the
 * session factory.
 */
public interface TrashRules extends Service {
  /** A row that has a unique value. */
  record Holder(RowRef row, boolean trashed) {}

  static TrashRules of(SharedSessionContractImplementor session) {
    return session.getFactory().getServiceRegistry().requireService(TrashRules.class);
  }

  /** Whether the session is inside {@code Trash.include}. */
  boolean includesTrashed(SharedSessionContractImplementor session);

  /** Whether a row is none that the session may know of, so that no error may name it. */
  boolean isHidden(SharedSessionContractImplementor session, RowRef row);

  /** The unique constraints on a type's data. */
  List<UniqueIndex> keysOf(SharedSessionContractImplementor session, SmartType type);

  /**
   * Another row, live or trashed, that keeps a row from having some values in a constraint.
   *
   * @param values for some of the constraint's columns. The others stay as the row has them.
   */
  Optional<Holder> holderOf(
      SharedSessionContractImplementor session,
      RowRef row,
      UniqueIndex key,
      Map<SqlColumn, Object> values);
}
