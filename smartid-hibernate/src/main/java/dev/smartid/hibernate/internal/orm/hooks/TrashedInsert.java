package dev.smartid.hibernate.internal.orm.hooks;

import static java.util.stream.Collectors.toSet;

import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.orm.InsertText;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.engine.jdbc.mutation.MutationExecutor;
import org.hibernate.engine.jdbc.mutation.spi.BatchKeyAccess;
import org.hibernate.engine.jdbc.mutation.spi.MutationExecutorService;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.sql.model.MutationOperation;
import org.hibernate.sql.model.MutationOperationGroup;
import org.hibernate.sql.model.internal.MutationOperationGroupFactory;
import org.hibernate.sql.model.jdbc.JdbcInsertMutation;

/**
 * The insert of an entity straight into the trash. Marking the row afterwards would not do, as live
 * rows may have its unique values.
 */
final class TrashedInsert extends RowWrite {
  private final Set<String> markedTables;
  private final long mark;

  TrashedInsert(SharedSessionContractImplementor session, SmartModel model, RowRef row, long mark) {
    super(session, row);
    this.mark = mark;
    this.markedTables =
        Stream.concat(row.type().tables().stream(), model.furtherMarksOf(row.type()).stream())
            .map(KeyColumns::table)
            .collect(toSet());
  }

  @Override
  MutationExecutor executor(
      MutationExecutorService standard,
      BatchKeyAccess batchKey,
      MutationOperationGroup statements) {
    session.getJdbcCoordinator().executeBatch(); // it may refer to a row that waits there
    return standard.createExecutor(
        () -> null,
        MutationOperationGroupFactory.manyOperations(
            statements.getMutationType(),
            statements.getMutationTarget(),
            IntStream.range(0, statements.getNumberOfOperations())
                .mapToObj(i -> withMark((JdbcInsertMutation) statements.getOperation(i)))
                .toArray(MutationOperation[]::new)),
        session);
  }

  private MutationOperation withMark(JdbcInsertMutation insert) {
    return !markedTables.contains(insert.getTableDetails().getTableName())
        ? insert
        : InsertText.replaced(
            insert,
            InsertText.withColumn(insert.getSqlString(), HiddenColumns.MARK, Long.toString(mark)));
  }
}
