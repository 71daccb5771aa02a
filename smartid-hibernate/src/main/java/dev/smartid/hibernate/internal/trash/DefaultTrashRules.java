package dev.smartid.hibernate.internal.trash;

import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.history.revert.TrashRules;
import dev.smartid.hibernate.internal.history.revert.TrashRules.ConflictingRow;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.schema.UniqueIndex;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** Answers a revert's questions about the trash. */
public record DefaultTrashRules(TrashServices trash) implements TrashRules {
  @Override
  public boolean includesTrashed(SharedSessionContractImplementor session) {
    return Visibility.includesTrashed(session);
  }

  @Override
  public List<UniqueIndex> keysOf(SharedSessionContractImplementor session, SmartType type) {
    return trash.uniqueValues().keysOf(session, type);
  }

  @Override
  public Optional<ConflictingRow> conflictWith(
      SharedSessionContractImplementor session,
      RowRef row,
      UniqueIndex key,
      Map<SqlColumn, Object> values) {
    return trash.uniqueValues().conflictWith(session, row, key, values);
  }
}
