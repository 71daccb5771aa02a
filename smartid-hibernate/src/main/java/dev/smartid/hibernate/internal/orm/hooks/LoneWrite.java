package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.Sql;
import java.util.ArrayList;
import java.util.List;
import org.hibernate.engine.jdbc.mutation.OperationResultChecker;
import org.hibernate.engine.jdbc.mutation.TableInclusionChecker;
import org.hibernate.engine.jdbc.mutation.internal.MutationExecutorSingleNonBatched;
import org.hibernate.engine.jdbc.mutation.spi.Binding;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.exception.ConstraintViolationException;
import org.hibernate.generator.values.GeneratedValues;
import org.hibernate.sql.model.PreparableMutationOperation;
import org.hibernate.sql.model.ValuesAnalysis;
import org.jspecify.annotations.Nullable;

/**
 * Runs the only write of a flush at once. Its version can then travel with it, and its key needs
 * looking up only if it turns out to be taken.
 */
final class LoneWrite extends MutationExecutorSingleNonBatched {
  private static final String VALUES = ") values (";

  private final RowWrite write;
  private final Database database;

  LoneWrite(PreparableMutationOperation statement, RowWrite write) {
    super(statement, null, write.session());
    this.write = write;
    this.database = write.journal().database();
  }

  @Override
  protected @Nullable GeneratedValues performNonBatchedOperations(
      Object entity,
      ValuesAnalysis values,
      TableInclusionChecker tables,
      OperationResultChecker result,
      SharedSessionContractImplementor session) {
    if (database.abortsOnError()) {
      Sql statement = withoutError();
      if (statement != null && write.journal().send(statement, write.row()) == 1) {
        return null;
      }
      write.checkKey(); // otherwise Hibernate's own statement will say what is wrong
      return super.performNonBatchedOperations(entity, values, tables, result, session);
    }
    try {
      return super.performNonBatchedOperations(entity, values, tables, result, session);
    } catch (ConstraintViolationException e) {
      write.checkKey();
      throw e;
    }
  }

  /** The statement's values, if Hibernate has one for each parameter. */
  private @Nullable List<Sql.Parameter> values() {
    PreparableMutationOperation operation = getMutationOperation();
    List<Sql.Parameter> values = new ArrayList<>(operation.getParameterBinders().size());
    for (Binding value :
        getJdbcValueBindings()
            .getBindingGroup(operation.getTableDetails().getTableName())
            .getBindings()) {
      values.add(
          (statement, position, options) ->
              value.getValueBinder().bind(statement, value.getValue(), position, options));
    }
    return values.size() == operation.getParameterBinders().size() ? values : null;
  }

  /** The statement with its values. Where it meets a taken key, it writes nothing. */
  private @Nullable Sql withoutError() {
    String text = getMutationOperation().getSqlString();
    List<Sql.Parameter> values = values();
    if (values == null) {
      return null;
    }
    if (write.keyCheck() == null) {
      return new Sql(text).bind(values);
    }
    int split = text.indexOf(VALUES);
    if (split < 0 || !text.endsWith(")") || text.indexOf("default", split) >= 0) {
      return null;
    }
    KeyColumns key = write.row().type().key();
    return new Sql(text.substring(0, split))
        .add(") select " + text.substring(split + VALUES.length(), text.length() - 1))
        .bind(values)
        .add(" where not exists (select from " + key.table() + " t where ")
        .add(key.in("t", List.of(write.row().key())))
        .add(")");
  }
}
