package dev.smartid.hibernate.internal.hooks;

import dev.smartid.hibernate.internal.model.HiddenColumns;
import org.hibernate.sql.model.PreparableMutationOperation;
import org.hibernate.sql.model.jdbc.JdbcUpdateMutation;
import org.jspecify.annotations.Nullable;

/** Rewrites Hibernate's updates of one entity so that they also raise the row's counter. */
final class CountingUpdates {

  private static final String RAISE = HiddenColumns.COUNTER + "=" + HiddenColumns.COUNTER + "+1,";

  /** Unless the entity's updates are dynamic, there is only one. */
  private volatile @Nullable Rewritten last;

  private record Rewritten(PreparableMutationOperation from, PreparableMutationOperation to) {}

  /** The update with the counter, or as it is if its text is not as expected. */
  PreparableMutationOperation of(PreparableMutationOperation update) {
    Rewritten known = last;
    if (known == null || known.from != update) {
      known = new Rewritten(update, rewrite(update));
      last = known;
    }
    return known.to;
  }

  private static PreparableMutationOperation rewrite(PreparableMutationOperation update) {
    String sql = update.getSqlString();
    String start = "update " + update.getTableDetails().getTableName() + " set ";
    int position = sql.indexOf(start);
    if (position < 0) {
      return update;
    }
    return new JdbcUpdateMutation(
        update.getTableDetails(),
        update.getMutationTarget(),
        new StringBuilder(sql).insert(position + start.length(), RAISE).toString(),
        false,
        update.getExpectation(),
        update.getParameterBinders());
  }
}
