package dev.smartid.hibernate.internal.bulk;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.write.Journal;
import dev.smartid.hibernate.internal.orm.BulkStatement;
import dev.smartid.hibernate.internal.transactions.Flushes;
import dev.smartid.hibernate.internal.transactions.WritePaths;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.query.sqm.tree.update.SqmUpdateStatement;

/**
 * Runs an HQL or Criteria update or insert of a plain entity, which a smart one's collection may
 * list.
 */
public final class PlainBulkWrite {

  private PlainBulkWrite() {}

  /** Returns the row count. */
  public static int execute(HistoryServices history, BulkStatement statement, IntSupplier write) {
    EntityPersister members = statement.target();
    boolean update = statement.tree() instanceof SqmUpdateStatement<?>;
    if (!update && history.collectionRows().areInsertedBy(members)) {
      throw new SmartIdException(
          "An insert statement cannot add a %s, as its table is that of a versioned collection, whose owners would get no version. Use persist."
              .formatted(members.getMappedClass().getSimpleName()));
    }
    if (!update || !history.collectionRows().include(members)) {
      return write.getAsInt();
    }
    SharedSessionContractImplementor session = statement.session();
    WritePaths.beforeWrite(session, "A bulk write to", members.getMappedClass().getSimpleName());
    history.writeVersions(session);
    List<Object> keys = new ArrayList<>();
    new MatchingRows(history.model().database(), statement).forEachKey(keys::add);
    Journal journal = history.journal(session);
    journal.movingMembers(members, keys);
    int count = Flushes.withheld(session, write::getAsInt);
    journal.movingMembers(members, keys); // it may have set the join column
    journal.write();
    return count;
  }
}
