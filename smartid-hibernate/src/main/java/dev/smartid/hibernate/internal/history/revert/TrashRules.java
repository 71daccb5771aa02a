package dev.smartid.hibernate.internal.history.revert;

import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.schema.UniqueIndex;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * What a revert needs from the trash. It is an interface because the trash depends on this package.
 */
public interface TrashRules {
  /** A row that already has a unique value. */
  record ConflictingRow(RowRef row, boolean trashed) {}

  /** Whether the session is inside {@code Trash.include}. */
  boolean includesTrashed(SharedSessionContractImplementor session);

  /** The unique constraints on a type's data. */
  List<UniqueIndex> keysOf(SharedSessionContractImplementor session, SmartType type);

  /**
   * Another row, live or trashed, that has the same values in the columns of a unique constraint.
   *
   * @param values the new values of some of the constraint's columns. The others stay as the row
   *     has them.
   */
  Optional<ConflictingRow> conflictWith(
      SharedSessionContractImplementor session,
      RowRef row,
      UniqueIndex key,
      Map<SqlColumn, Object> values);
}
