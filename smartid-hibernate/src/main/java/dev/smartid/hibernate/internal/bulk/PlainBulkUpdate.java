package dev.smartid.hibernate.internal.bulk;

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

/** Runs an HQL or Criteria update of a plain entity, which a smart one's collection may list. */
public final class PlainBulkUpdate {

  private PlainBulkUpdate() {}

  /** Returns the row count. */
  public static int execute(HistoryServices history, BulkStatement statement, IntSupplier update) {
    EntityPersister members = statement.target();
    if (!history.joinColumns().areIn(members)) {
      return update.getAsInt();
    }
    SharedSessionContractImplementor session = statement.session();
    WritePaths.beforeWrite(session, "A bulk write to", members.getMappedClass().getSimpleName());
    history.catchUp(session);
    List<Object> keys = new ArrayList<>();
    new MatchingRows(history.model().database(), statement).forEachKey(keys::add);
    Journal journal = history.journal(session);
    journal.movingMembers(members, keys);
    int count = Flushes.withheld(session, update::getAsInt);
    journal.movingMembers(members, keys); // it may have set the join column
    journal.write();
    return count;
  }
}
