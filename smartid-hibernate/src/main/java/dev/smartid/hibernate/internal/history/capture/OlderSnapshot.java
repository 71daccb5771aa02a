package dev.smartid.hibernate.internal.history.capture;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.document.SplitDocument;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.PartsTable;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.Tenants;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * An InnoDB snapshot that has outside changes in the tables and the queue, but not the versions
 * that another transaction has made of them since. InnoDB does show a transaction the rows that it
 * has updated, so this updates those versions, and leaves them as they were.
 */
final class OlderSnapshot {
  private final HistoryServices history;
  private final SharedSessionContractImplementor session;
  private final Set<OutsideChange> shown = new HashSet<>();

  OlderSnapshot(HistoryServices history, SharedSessionContractImplementor session) {
    this.history = history;
    this.session = session;
  }

  /** Makes the session see the versions of changes that it still sees in the queue. */
  void catchUp(List<OutsideChange> drained) {
    List<OutsideChange> unseen =
        drained.stream().filter(change -> !shown.contains(change)).toList();
    QueueReader reader = new QueueReader(history, session, RowLock.NONE);
    for (List<OutsideChange> chunk : Sql.chunks(unseen)) {
      reader.queue().forEachPageOf(chunk, page -> showVersions(reader.identify(page), chunk));
    }
    shown.addAll(unseen);
  }

  private void showVersions(List<RowRef> entities, List<OutsideChange> changes) {
    if (entities.isEmpty()) {
      return;
    }
    List<SmartId> ids = entities.stream().map(RowRef::id).toList();
    // A JTA transaction is suspended while the other session is open, so this one must wait.
    List<StoredVersion> versions =
        Tenants.callApart(
            session.getFactory(),
            session.getTenantIdentifierValue(),
            other -> versionsOf(other, ids, changes));
    Sql.chunks(versions).forEach(this::show);
  }

  /**
   * It goes by a change's number alone, as the time depends on what a script has written since the
   * snapshot. It keeps a document only if that has large fields, whose parts must be shown too.
   */
  private List<StoredVersion> versionsOf(
      SharedSessionContractImplementor other, List<SmartId> ids, List<OutsideChange> changes) {
    List<StoredVersion> versions = new ArrayList<>();
    history
        .table(other, (String) null)
        .forEachOf(
            ids,
            changes.stream().map(change -> change.transaction(null, null).number()).toList(),
            each ->
                versions.add(
                    new StoredVersion(
                        each.id(),
                        each.tenant(),
                        each.number(),
                        each.transaction(),
                        0,
                        each.action(),
                        each.mark(),
                        each.root(),
                        SplitDocument.isWhole(each.json()) ? "{}" : each.json())));
    return versions;
  }

  private void show(List<StoredVersion> versions) {
    history.newTrashRecorder(session).refresh(versions);
    touch(
        history.tableName(),
        "block_number",
        " and version_number = ?",
        versions.stream()
            .map(
                each ->
                    List.of(Sql.id(each.id()), Sql.text(each.tenant()), Sql.value(each.number())))
            .toList());
    touch(
        history.model().tables().ownName(PartsTable.NAME),
        "since_version",
        "",
        versions.stream()
            .filter(each -> !SplitDocument.isWhole(each.json()))
            .map(each -> List.of(Sql.id(each.id()), Sql.text(each.tenant())))
            .toList());
  }

  /** An update that changes no value would not count, so there are two that cancel out. */
  private void touch(
      String table, String column, String condition, List<List<Sql.Parameter>> keys) {
    String update =
        "update %s set %2$s = -1 - %2$s where entity_id = ? and tenant = ?%3$s"
            .formatted(table, column, condition);
    Jdbc.batch(session, update, keys);
    Jdbc.batch(session, update, keys);
  }
}
