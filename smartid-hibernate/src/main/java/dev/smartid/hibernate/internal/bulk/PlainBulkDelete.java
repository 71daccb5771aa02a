package dev.smartid.hibernate.internal.bulk;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.deletes.RealDeletes;
import dev.smartid.hibernate.internal.orm.BulkStatement;
import java.util.LinkedHashSet;
import java.util.Set;
import org.hibernate.query.sqm.tree.delete.SqmDeleteStatement;

/** Runs an HQL or Criteria delete of a plain entity, whose foreign keys may reach smart ones. */
public final class PlainBulkDelete {
  private PlainBulkDelete() {}

  /** Returns the row count. */
  public static int execute(Database database, RealDeletes deletes, BulkStatement statement) {
    RealDeletes.Bulk delete = deletes.bulk(statement.session(), statement.target());
    if (delete == null) {
      return statement.execute(statement.tree());
    }
    Set<Object> keys = new LinkedHashSet<>();
    MatchingRows matching = new MatchingRows(database, statement);
    matching.forEachKey(keys::add);
    if (matching.sparesJoinedRows() && delete.hasEffects()) {
      delete.lock(keys); // a row may stop matching during the wait
      Set<Object> again = new LinkedHashSet<>();
      matching.forEachKey(again::add);
      keys.retainAll(again);
    }
    Sql.chunks(keys).forEach(delete::add);
    return delete.run(
        () ->
            statement.execute(
                delete.hasEffects()
                    ? new KeyRestriction(database, statement.target(), keys.size(), keys::forEach)
                        .applyTo((SqmDeleteStatement<?>) statement.tree())
                    : statement.tree()));
  }
}
