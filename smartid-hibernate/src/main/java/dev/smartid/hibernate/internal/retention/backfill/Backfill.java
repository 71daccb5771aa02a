package dev.smartid.hibernate.internal.retention.backfill;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.SelectBatch;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.document.SplitDocument;
import dev.smartid.hibernate.internal.feed.NoConsumers;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.history.store.ErasureTable;
import dev.smartid.hibernate.internal.history.store.HistoryMaintenance;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import dev.smartid.hibernate.internal.history.store.VersionAction;
import dev.smartid.hibernate.internal.history.write.RowVerifier;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.support.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Adds the past of some entities of one type to their histories, in one transaction. It locks their
 * rows as a writer would, and leaves each with a last version that equals its row.
 */
public final class Backfill {
  private final HistoryServices history;
  private final SharedSessionContractImplementor session;
  private final SmartType type;
  private final PastTransactions transactions;
  private final boolean dryRun;
  private final BackfillWriter writer;

  private final Set<SmartId> opened = new HashSet<>();
  private final Set<SmartId> refused = new HashSet<>();
  private final Map<SmartId, RowState> locked = new HashMap<>();

  /** For each entity that has a row, whether that differs from its last version. */
  private final Map<Entity, Boolean> rows = new HashMap<>();

  private final Map<Entity, HistoryMaintenance.Span> spans = new HashMap<>();
  private final Map<Entity, StoredVersion> firstVersions = new HashMap<>();
  private final Map<Entity, HistoryMerge> merges = new LinkedHashMap<>();

  /** Tenants that use a key in turn each have a history under it. */
  private record Entity(SmartId id, String tenant) {}

  /**
   * What has been done.
   *
   * @param refused how many entities were left alone, as maintenance has removed data of theirs
   */
  public record Result(long entities, long versions, long refused) {}

  /** Takes at most as many keys as {@link RowReader#forEachBatch} hands over at once. */
  public Backfill(
      HistoryServices history,
      SharedSessionContractImplementor session,
      SmartType type,
      List<Object> keys,
      PastTransactions transactions,
      boolean dryRun) {
    this.history = history;
    this.session = session;
    this.type = type;
    this.transactions = transactions;
    this.dryRun = dryRun;
    this.writer = new BackfillWriter(history, session, dryRun);
    open(keys.stream().sorted(KeyColumns::compare).map(type::row).toList());
  }

  /** Takes the next state of an entity. The transaction's number becomes its change number. */
  public void add(
      Object key,
      String tenant,
      long transaction,
      @Nullable String actor,
      @Nullable String reason,
      VersionAction action,
      String document) {
    RowRef row = type.row(key);
    SmartId id = row.id();
    if (!opened.contains(id)) { // another spelling, which a lenient collation has let in
      open(List.of(row));
    }
    if (!refused.contains(id)) {
      merges
          .computeIfAbsent(new Entity(id, tenant), this::mergeOf)
          .add(
              new StoredVersion(
                  id,
                  tenant,
                  0,
                  new TransactionInfo(transactions.timeOf(transaction), transaction, actor, reason),
                  transactions.nextBlockOf(transaction),
                  action,
                  0,
                  null,
                  document));
    }
  }

  public Result finish() {
    List<RowState> changed = new ArrayList<>();
    List<StoredVersion> vanished = new ArrayList<>();
    merges.forEach(
        (entity, merge) ->
            merge
                .finish()
                .ifPresent(
                    last -> {
                      if (rows.containsKey(entity)) {
                        changed.add(requireNonNull(locked.get(entity.id)));
                      } else if (last.status() == EntityVersion.Status.LIVE) {
                        vanished.add(last);
                      }
                    }));
    writer.finish();
    if (!dryRun) {
      recordDeleted(vanished);
      new RowVerifier(history, session).record(changed);
    }
    long entities = merges.values().stream().filter(merge -> merge.added() > 0).count();
    if (entities > 0) {
      NoConsumers.require(history.model(), session, /* untilCommit= */ !dryRun);
    }
    return new Result(
        entities, merges.values().stream().mapToLong(HistoryMerge::added).sum(), refused.size());
  }

  /** Ends the histories of rows whose delete nobody has recorded. Their parts stay as they are. */
  private void recordDeleted(List<StoredVersion> vanished) {
    TransactionInfo now = TransactionInfo.at(history.clock().instant(), null, null);
    List<StoredVersion> deleted = new ArrayList<>();
    vanished.stream()
        .collect(Collectors.groupingBy(StoredVersion::tenant))
        .forEach(
            (tenant, own) ->
                history
                    .table(session, tenant)
                    .latest(own.stream().map(StoredVersion::id).toList())
                    .forEach(
                        (id, last) ->
                            deleted.add(
                                new StoredVersion(
                                    id,
                                    tenant,
                                    last.number() + 1,
                                    now,
                                    deleted.size() / StoredVersion.BLOCK_SIZE,
                                    VersionAction.DELETED,
                                    0,
                                    null,
                                    last.json()))));
    history.table(session).insert(deleted);
  }

  private void open(List<RowRef> refs) {
    List<SmartId> ids = refs.stream().map(RowRef::id).toList();
    opened.addAll(ids);
    List<RowState> existing = new ArrayList<>();
    List<RowState> found = lockNew(refs);
    // A missing row has no lock. If it has been inserted meanwhile, its versions are not those of a
    // row that is gone.
    do {
      existing.addAll(found);
      readHistories(ids);
      found = lockNew(refs);
    } while (!found.isEmpty());
    refuseRemoved(refs);
    if (!existing.isEmpty()) {
      readRows(existing.stream().map(state -> state.row().key()).toList());
    }
  }

  /** A child or link has left with its parent, and only the parent's erase is on record. */
  private void refuseRemoved(List<RowRef> refs) {
    ErasureTable erasures = new ErasureTable(history, session);
    refused.addAll(
        erasures.affectedAmong(
            refs.stream().map(RowRef::id).toList(),
            List.of(SmartEvent.Kind.PURGED, SmartEvent.Kind.ERASED, SmartEvent.Kind.REDACTED)));
    Set<SmartId> gone = new HashSet<>();
    for (List<SmartId> parents :
        Sql.chunks(refs.stream().flatMap(this::ancestorsOf).distinct().toList())) {
      gone.addAll(
          erasures.affectedAmong(parents, List.of(SmartEvent.Kind.PURGED, SmartEvent.Kind.ERASED)));
    }
    refs.stream()
        .filter(row -> ancestorsOf(row).anyMatch(gone::contains))
        .forEach(row -> refused.add(row.id()));
  }

  private Stream<SmartId> ancestorsOf(RowRef row) {
    return history.model().parentOf(row).stream()
        .flatMap(parent -> Stream.concat(Stream.of(parent.id()), ancestorsOf(parent)));
  }

  /** Locks the rows that are not locked yet, and returns those that exist. */
  private List<RowState> lockNew(List<RowRef> refs) {
    List<RowState> found =
        RowState.read(
                session,
                history.model().database(),
                refs.stream().filter(row -> !locked.containsKey(row.id())).toList(),
                dryRun ? RowLock.NONE : RowLock.EXCLUSIVE)
            .stream()
            .filter(state -> !locked.containsKey(state.row().id()))
            .toList();
    found.forEach(state -> locked.put(state.row().id(), state));
    return found;
  }

  private void readHistories(List<SmartId> ids) {
    List<SmartId> started = new BackfilledHistory(history, session, type).withVersions(ids);
    Map<String, Map<SmartId, Long>> firstNumbers = new HashMap<>();
    for (HistoryMaintenance.Span span : new HistoryMaintenance(history, session).spans(started)) {
      if (span.first() > 1) {
        refused.add(span.id()); // a prune has removed what would follow the added versions
      } else {
        spans.put(new Entity(span.id(), span.tenant()), span);
        firstNumbers.computeIfAbsent(span.tenant(), tenant -> new HashMap<>()).put(span.id(), 1L);
      }
    }
    firstNumbers.forEach(
        (tenant, numbers) ->
            history.table(session, tenant).byNumber(numbers, RowLock.NONE).values().stream()
                .filter(first -> SplitDocument.isWhole(first.json()))
                .forEach(first -> firstVersions.put(new Entity(first.id(), tenant), first)));
  }

  private void readRows(List<Object> keys) {
    SelectBatch batch = new SelectBatch(session);
    List<RowReader.Values> found = history.readerOf(type).select(batch, keys);
    batch.run();
    Map<RowRef, RowVerifier.Finding> findings =
        new RowVerifier(history, session)
            .compare(
                type,
                found.stream()
                    .filter(row -> spans.containsKey(new Entity(row.ref().id(), row.tenant())))
                    .map(RowReader.Values::ref)
                    .toList());
    found.stream()
        .filter(row -> locked.containsKey(row.ref().id()))
        .forEach(
            row ->
                rows.put(
                    new Entity(row.ref().id(), row.tenant()),
                    findings.get(row.ref()) != RowVerifier.Finding.MATCHES));
  }

  private HistoryMerge mergeOf(Entity entity) {
    HistoryMaintenance.Span span = spans.get(entity);
    return new HistoryMerge(
        new OwnVersions(writer, span, firstVersions.remove(entity)),
        rows.getOrDefault(entity, true),
        this::holds,
        writer.historyOf(type, span));
  }

  private boolean holds(StoredVersion own, StoredVersion state) {
    Map<String, @Nullable Object> recorded = Json.read(state.json());
    recorded.remove(DocumentSchema.ENTITY);
    return Documents.holds(
        history.documents().of(history.readerOf(type), own.version()).json(), recorded);
  }
}
