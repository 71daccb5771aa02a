package dev.smartid.hibernate.internal.history.revert;

import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.schema.UniqueIndex;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** What a revert asks of the trash, which itself depends on this package. */
public interface TrashRules {
  /** A row that has a unique value. */
  record Holder(RowRef row, boolean trashed) {}

  /** Whether the session is inside {@code Trash.include}. */
  boolean includesTrashed(SharedSessionContractImplementor session);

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
