package dev.smartid.hibernate.internal.deletes;

import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.model.ComposedIdPart;
import dev.smartid.hibernate.internal.model.ComposedRows;
import dev.smartid.hibernate.internal.model.LinkEnds;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.transactions.Flushes;
import dev.smartid.hibernate.internal.trash.BulkTrasher;
import dev.smartid.hibernate.internal.trash.TrashServices;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Takes the composed children and links of a row along when that is really deleted. Those with a
 * trash, such as the links to its tags, go there. The others are deleted.
 */
record ComposedOrphans(
    SmartModel model, TrashServices trash, SharedSessionContractImplementor session) {

  /** Leaves out those that the running flush removes by itself. */
  void removeUnder(Collection<RowRef> parents) {
    List<RowState> found =
        new ArrayList<>(ComposedRows.children(model, session, parents, RowLock.EXCLUSIVE));
    found.addAll(LinkEnds.at(model, session, ComposedIdPart.PARENT, parents, RowLock.EXCLUSIVE));
    found.removeIf(child -> child.isTrashed() || isRemoved(child.row()));
    List<RowState> withTrash =
        found.stream().filter(child -> child.row().type().declaration().hasTrash()).toList();
    if (!withTrash.isEmpty()) {
      new BulkTrasher(trash, session).trashOrphans(withTrash);
    }
    RowRef.keysByType(
            found.stream()
                .map(RowState::row)
                .filter(child -> !child.type().declaration().hasTrash())
                .toList())
        .forEach(
            (type, ids) ->
                Sql.chunks(ids).forEach(chunk -> delete(type.persister().getEntityName(), chunk)));
  }

  private boolean isRemoved(RowRef row) {
    EntityEntry entry = row.entryIn(session);
    return trash.isRemoved(session, row) || (entry != null && entry.getStatus().isDeletedOrGone());
  }

  private int delete(String entity, List<Object> ids) {
    return Flushes.withheld(
        session,
        () ->
            session
                .createMutationQuery("delete from " + entity + " e where id(e) in :ids")
                .setParameterList("ids", ids)
                .executeUpdate());
  }
}
