package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.hibernate.internal.model.HiddenColumns;
import java.util.ArrayList;
import java.util.List;
import org.hibernate.engine.jdbc.mutation.MutationExecutor;
import org.hibernate.engine.jdbc.mutation.ParameterUsage;
import org.hibernate.metamodel.mapping.SelectableMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.sql.ast.tree.expression.ColumnReference;
import org.hibernate.sql.exec.spi.JdbcParameterBinder;
import org.hibernate.sql.model.PreparableMutationOperation;
import org.hibernate.sql.model.ast.ColumnValueParameter;
import org.hibernate.sql.model.jdbc.JdbcUpdateMutation;
import org.jspecify.annotations.Nullable;

/**
 * Adds {@code smartid_version} to Hibernate's updates of one entity class. As an updatable property
 * it would count as dirty, and change the parameters of the application's {@code @SQLUpdate}.
 */
final class CounterUpdates {
  private final EntityPersister persister;

  /** Unless the entity's updates are dynamic, there is only one. */
  private volatile @Nullable Rewritten last;

  private record Rewritten(
      PreparableMutationOperation from, @Nullable PreparableMutationOperation to) {}

  CounterUpdates(EntityPersister persister) {
    this.persister = persister;
  }

  EntityPersister persister() {
    return persister;
  }

  /** The update with the column, or null if its text is not as expected. */
  @Nullable PreparableMutationOperation withCounter(PreparableMutationOperation update) {
    Rewritten known = last;
    if (known == null || known.from != update) {
      known = new Rewritten(update, rewrite(update));
      last = known;
    }
    return known.to;
  }

  /** Gives the column its value, in an executor of such an update. */
  void bind(MutationExecutor executor, long counter) {
    executor.getJdbcValueBindings().bindValue(counter, column(), ParameterUsage.SET);
  }

  private @Nullable PreparableMutationOperation rewrite(PreparableMutationOperation update) {
    String sql = update.getSqlString();
    String start = "update " + update.getTableDetails().getTableName() + " set ";
    int position = sql.indexOf(start);
    if (position < 0 || !(update instanceof JdbcUpdateMutation)) {
      return null;
    }
    List<JdbcParameterBinder> parameters = new ArrayList<>(update.getParameterBinders());
    parameters.add(
        0,
        new ColumnValueParameter(new ColumnReference((String) null, column()), ParameterUsage.SET));
    return new JdbcUpdateMutation(
        update.getTableDetails(),
        update.getMutationTarget(),
        new StringBuilder(sql)
            .insert(position + start.length(), HiddenColumns.COUNTER + "=?,")
            .toString(),
        false,
        update.getExpectation(),
        parameters);
  }

  private SelectableMapping column() {
    return persister.findAttributeMapping(HiddenColumns.COUNTER).getSelectable(0);
  }
}
