package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.ArrayList;
import java.util.List;
import org.hibernate.engine.jdbc.mutation.JdbcValueBindings;
import org.hibernate.engine.jdbc.mutation.OperationResultChecker;
import org.hibernate.engine.jdbc.mutation.TableInclusionChecker;
import org.hibernate.engine.jdbc.mutation.internal.MutationExecutorSingleNonBatched;
import org.hibernate.engine.jdbc.mutation.internal.StandardMutationExecutorService;
import org.hibernate.engine.jdbc.mutation.spi.Binding;
import org.hibernate.engine.jdbc.mutation.spi.MutationExecutorService;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.generator.values.GeneratedValues;
import org.hibernate.sql.model.MutationOperationGroup;
import org.hibernate.sql.model.MutationType;
import org.hibernate.sql.model.PreparableMutationOperation;
import org.hibernate.sql.model.TableMapping;
import org.hibernate.sql.model.ValuesAnalysis;
import org.jspecify.annotations.Nullable;

/** Hands the only statement of a flush to the library, with its values, instead of batching it. */
final class SingleStatementExecutor extends MutationExecutorSingleNonBatched {
  private final Sender sender;

  /** Runs a statement. */
  interface Sender {
    /**
     * Takes the statement's text and values, which are null if Hibernate lacks one of them.
     *
     * @param standard has Hibernate run the statement
     */
    void send(String sql, @Nullable List<Sql.Parameter> values, Runnable standard);
  }

  SingleStatementExecutor(
      PreparableMutationOperation statement,
      SharedSessionContractImplementor session,
      Sender sender) {
    super(statement, null, session);
    this.sender = sender;
  }

  /**
   * The only statement of a write, if Hibernate has generated it for the table with the hidden
   * columns, would run it by its own executors, and expects no generated values from it.
   */
  static @Nullable PreparableMutationOperation plainStatementOf(
      MutationExecutorService standard, MutationOperationGroup group, RowRef row) {
    if (!(standard instanceof StandardMutationExecutorService)
        || group.getNumberOfOperations() != 1
        || group.asEntityMutationOperationGroup().getMutationDelegate() != null
        || !(group.getSingleOperation() instanceof PreparableMutationOperation statement)) {
      return null;
    }
    TableMapping table = statement.getTableDetails();
    TableMapping.MutationDetails details =
        group.getMutationType() == MutationType.INSERT
            ? table.getInsertDetails()
            : table.getUpdateDetails();
    return row.type().tables().size() == 1
            && table.getTableName().equals(row.type().key().table())
            && details.getCustomSql() == null
            && !statement.isCallable()
        ? statement
        : null;
  }

  @Override
  protected @Nullable GeneratedValues performNonBatchedOperations(
      Object entity,
      ValuesAnalysis values,
      TableInclusionChecker tables,
      OperationResultChecker result,
      SharedSessionContractImplementor session) {
    sender.send(
        getMutationOperation().getSqlString(),
        values(),
        () -> super.performNonBatchedOperations(entity, values, tables, result, session));
    return null;
  }

  private @Nullable List<Sql.Parameter> values() {
    List<Sql.Parameter> values = parametersOf(getMutationOperation(), getJdbcValueBindings());
    return values.size() == getMutationOperation().getParameterBinders().size() ? values : null;
  }

  /** The values that Hibernate has bound for a statement, in their order. */
  static List<Sql.Parameter> parametersOf(
      PreparableMutationOperation operation, JdbcValueBindings bindings) {
    List<Sql.Parameter> values = new ArrayList<>(operation.getParameterBinders().size());
    for (Binding value :
        bindings.getBindingGroup(operation.getTableDetails().getTableName()).getBindings()) {
      values.add(
          (statement, position, options) ->
              value.getValueBinder().bind(statement, value.getValue(), position, options));
    }
    return values;
  }
}
