package dev.smartid.hibernate.internal.retention;

import dev.smartid.SmartId;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.internal.history.store.ErasureTable;
import dev.smartid.hibernate.internal.history.store.FeedTable;
import dev.smartid.hibernate.internal.history.store.HistoryMaintenance;
import dev.smartid.hibernate.internal.history.store.TypeTable;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.model.Tenants;
import dev.smartid.hibernate.internal.trash.TrashRecord;
import dev.smartid.hibernate.internal.trash.TrashTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Entities of one unit that leave for good in one transaction, with all that the library stores
 * about them.
 */
final class PermanentDelete {
  private final MaintenanceJob job;
  private final MaintainedUnit unit;
  private final MaintenanceSessions sessions;
  private final Set<RowRef> rows;
  private final Set<SmartId> withoutRow;
  private final Set<SmartId> ids = new TreeSet<>();

  /** The ids under which another tenant has versions too, as it has used the same key. */
  private final Set<SmartId> sharedKeys = new HashSet<>();

  private final List<HistoryMaintenance.Span> spans;
  private final List<TrashRecord> trashRecords;

  /**
   * Reads what there is to remove.
   *
   * @param rows locked, unless it is a dry run
   * @param withoutRow further entities, which have only versions
   */
  PermanentDelete(
      MaintenanceJob job,
      MaintainedUnit unit,
      MaintenanceSessions sessions,
      Set<RowRef> rows,
      Set<SmartId> withoutRow) {
    this.job = job;
    this.unit = unit;
    this.sessions = sessions;
    this.rows = rows;
    this.withoutRow = withoutRow;
    rows.forEach(row -> ids.add(row.id()));
    ids.addAll(withoutRow);
    List<HistoryMaintenance.Span> all = unit.history(sessions).spans(ids);
    all.stream()
        .filter(span -> !reaches(span.id(), span.tenant()))
        .forEach(span -> sharedKeys.add(span.id()));
    this.spans = all.stream().filter(span -> reaches(span.id(), span.tenant())).toList();
    this.trashRecords =
        unit.trash(sessions).of(ids).stream()
            .filter(one -> reaches(one.id(), one.tenant()))
            .toList();
  }

  /** The link to a tag goes with its entity, whichever tenant made it. */
  private boolean reaches(SmartId id, String tenant) {
    return job.covers(tenant) || unit.isTagLink(id);
  }

  /** Those without a row too, as a delete by SQL leaves an entity's digests and cached state. */
  List<RowRef> entities() {
    return ids.stream().flatMap(id -> unit.model().rowOf(id).stream()).toList();
  }

  Set<SmartId> ids() {
    return ids;
  }

  long versions() {
    return spans.stream().mapToLong(HistoryMaintenance.Span::size).sum();
  }

  /** The tenant of each id that has versions or a trash record. */
  Map<String, String> tenants() {
    Map<String, String> tenants = new TreeMap<>();
    spans.forEach(span -> tenants.put(span.id().toString(), span.tenant()));
    trashRecords.forEach(one -> tenants.put(one.id().toString(), one.tenant()));
    return tenants;
  }

  /**
   * Deletes it all, and tells the listeners after the commit.
   *
   * @param references those to the rows: from each other, or places in collections
   * @param recorded the ids to put on record, each with its tenant
   */
  void run(SmartEvent.Kind kind, List<ReferringRow> references, Map<String, String> recorded) {
    if (job.options().dryRun()) {
      return;
    }
    SharedSessionContractImplementor session = sessions.of(unit.factory());
    unit.firstCalls().delete(session, entities());
    unit.largeObjects().note(session, rows);
    CollectionMemberships memberships =
        new CollectionMemberships(
            unit,
            sessions,
            references.stream()
                .filter(
                    reference ->
                        rows.contains(reference.target())
                            && !rows.contains(reference.referrer())
                            && reference.isPlace(true))
                .toList());
    memberships.vacate(new RowRemover(unit.model(), session, rows, references)::remove);
    unit.history().capture().forget(session, ids);
    if (kind == SmartEvent.Kind.PURGED) {
      memberships.forget(); // an erase leaves other entities' versions as they are
      endCompleteHistory(session);
    }
    unit.largeObjects().release(session, ids);
    HistoryMaintenance history = unit.history(sessions);
    history.delete(ids.stream().filter(id -> !sharedKeys.contains(id)).toList(), null);
    history.delete(sharedKeys, job.tenant());
    List<HistoryMaintenance.Span> left =
        history.spans(ids).stream().filter(span -> reaches(span.id(), span.tenant())).toList();
    if (!left.isEmpty()) {
      throw SkippedWrites.failure("delete the versions of " + left.get(0).id());
    }
    deleteTrashRecords();
    ErasureTable.Act act = unit.act(sessions, kind, job.options());
    act.record(recorded, List.of());
    act.feed(removals(kind, recorded));
    Map<SmartId, Long> numbers = new HashMap<>();
    spans.forEach(span -> numbers.put(span.id(), span.last()));
    sessions.afterCommit(() -> ids.forEach(id -> act.announce(id, numbers.getOrDefault(id, 0L))));
  }

  /** One for each entity, and for each tenant that has had versions under its id. */
  private List<FeedTable.Removal> removals(SmartEvent.Kind kind, Map<String, String> recorded) {
    List<FeedTable.Removal> removals = new ArrayList<>();
    Map<String, String> withoutVersions = tenantOfEach(recorded);
    for (HistoryMaintenance.Span span : spans) {
      String id = span.id().toString();
      removals.add(new FeedTable.Removal(kind, id, span.tenant(), span.last(), List.of()));
      withoutVersions.remove(id);
    }
    withoutVersions.forEach(
        (id, tenant) -> removals.add(new FeedTable.Removal(kind, id, tenant, 0, List.of())));
    return removals;
  }

  /** A child that has left no trace of its tenant has that of the entity which it leaves with. */
  private Map<String, String> tenantOfEach(Map<String, String> recorded) {
    Map<String, String> tenants = tenants();
    tenants.putAll(recorded);
    String usual = recorded.values().stream().findFirst().orElse(Tenants.SHARED);
    rows.forEach(
        row ->
            tenants.putIfAbsent(
                row.id().toString(), row.type().tenant() == null ? Tenants.SHARED : usual));
    return tenants;
  }

  /** A query as of a time before an entity was trashed or deleted would now lack it. */
  private void endCompleteHistory(SharedSessionContractImplementor session) {
    Map<SmartId, Instant> ends = new HashMap<>();
    spans.stream()
        .filter(span -> withoutRow.contains(span.id()))
        .forEach(span -> ends.put(span.id(), span.latest()));
    trashRecords.forEach(one -> ends.put(one.id(), one.at()));
    Map<String, Instant> latest = new TreeMap<>();
    ends.forEach(
        (id, time) ->
            latest.merge(id.type(), time, BinaryOperator.maxBy(Comparator.naturalOrder())));
    for (SmartType type : unit.model().types()) {
      Instant time = latest.get(type.name());
      if (time != null && type.declaration().hasHistory()) {
        new TypeTable(unit.model(), session).raise(type.name(), time);
      }
    }
  }

  private void deleteTrashRecords() {
    TrashTable trash = unit.trash(sessions);
    trash.delete(trashRecords);
    List<TrashRecord> left = trash.of(trashRecords.stream().map(TrashRecord::id).toList());
    if (!left.isEmpty()) {
      throw SkippedWrites.failure("delete the trash record of " + left.get(0).id());
    }
  }
}
