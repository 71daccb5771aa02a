package dev.smartid.hibernate.internal.retention;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EraseReport;
import dev.smartid.hibernate.Erasure;
import dev.smartid.hibernate.Hold;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.Progress;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.internal.history.RowDocument;
import dev.smartid.hibernate.internal.model.CollectionIndex;
import dev.smartid.hibernate.internal.model.End;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.sql.Jdbc;
import dev.smartid.hibernate.internal.sql.KeyColumns;
import dev.smartid.hibernate.internal.sql.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.CollectionClassification;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.jspecify.annotations.Nullable;

/** Removes one entity now, with all that is composed under it, in one transaction. */
public final class Eraser {
  private final Job job;

  /** What a unit stores under an id: the rows, and the ids that have only versions. */
  private record Found(
      Store store,
      SmartId id,
      String tenant,
      Map<RowRef, RowState> rows,
      Set<SmartId> withoutRow) {}

  public Eraser(Job job) {
    this.job = job;
  }

  public EraseReport erase(SmartId id) {
    Referrers referrers = new Referrers(job);
    EraseReport report = job.write(sessions -> erase(sessions, referrers, id));
    job.advance(Progress.Step.ENTITIES_REMOVED, report.erased().size());
    return report;
  }

  /** The records of every unit, merged by time. */
  public List<Erasure> erasures(@Nullable SmartId id, Paging paging) {
    Paging start =
        new Paging(
            paging.newestFirst(),
            0,
            (int)
                Math.min(
                    Integer.MAX_VALUE,
                    Math.min(Integer.MAX_VALUE, paging.offset()) + paging.limit()));
    Comparator<Erasure> byTime = Comparator.comparing(Erasure::at);
    return job.stores().stream()
        .flatMap(
            store ->
                job
                    .read(
                        sessions ->
                            store
                                .erasures(sessions)
                                .list(
                                    id == null ? null : spelledIn(store, id), job.tenant(), start))
                    .stream())
        .distinct() // units can share a database
        .sorted(paging.newestFirst() ? byTime.reversed() : byTime)
        .skip(paging.offset())
        .limit(paging.limit())
        .toList();
  }

  private EraseReport erase(Sessions sessions, Referrers referrers, SmartId id) {
    List<Store> owners =
        job.stores().stream().filter(store -> store.model().rowOf(id).isPresent()).toList();
    // A type that no unit has any more can still have versions.
    List<Found> found =
        (owners.isEmpty() ? job.stores() : owners)
            .stream().flatMap(store -> find(sessions, store, id).stream()).toList();
    Map<RowRef, RowState> rows = new LinkedHashMap<>();
    found.forEach(own -> rows.putAll(own.rows));

    List<Reference> among = new ArrayList<>();
    List<Reference> links = new ArrayList<>();
    Set<Hold> holds = new LinkedHashSet<>();
    if (!rows.isEmpty()) {
      referrers.find(
          sessions,
          new Targets(job, rows.keySet()),
          reference -> {
            if (rows.containsKey(reference.holder())) {
              among.add(reference);
            } else if (leavesWithTarget(reference, requireNonNull(rows.get(reference.target())))) {
              links.add(reference);
            } else {
              holds.add(reference.hold());
            }
          });
    }
    if (!holds.isEmpty()) {
      return new EraseReport(List.of(), 0, List.copyOf(holds));
    }

    if (!job.options().dryRun()) {
      links.forEach(link -> unlink(sessions, link));
    }
    Set<SmartId> erased = new TreeSet<>();
    long versions = 0;
    for (Found own : found) {
      Evictions.afterCommit(sessions, own.store, own.rows.keySet(), own.tenant);
      Removal removal = new Removal(job, own.store, sessions, own.rows.keySet(), own.withoutRow);
      // Only the entity itself goes on record: the ids of its links and tags are data.
      removal.run(SmartEvent.Kind.ERASED, among, Map.of(own.id.toString(), own.tenant));
      erased.addAll(removal.ids());
      versions += removal.versions();
    }
    return new EraseReport(List.copyOf(erased), versions, List.of());
  }

  /** Locks each parent before it looks for children and links, so that none is being attached. */
  private Optional<Found> find(Sessions sessions, Store store, SmartId asked) {
    SmartId id = spelledIn(store, asked);
    Map<RowRef, RowState> rows = new LinkedHashMap<>();
    Map<SmartId, String> versioned = new HashMap<>();
    Set<SmartId> generation = Set.of(id);
    while (!generation.isEmpty()) {
      List<RowRef> candidates =
          generation.stream().flatMap(member -> store.model().rowOf(member).stream()).toList();
      rows.putAll(store.read(sessions, candidates, job.lock()));
      store
          .history(sessions)
          .spans(generation)
          .forEach(span -> versioned.put(span.id(), span.tenant()));
      List<RowRef> parents =
          candidates.stream()
              .filter(row -> rows.containsKey(row) || versioned.containsKey(row.id()))
              .toList();
      generation =
          Stream.concat(
                  parents.stream().flatMap(row -> store.model().childrenOf(row).stream()),
                  store.links(sessions, End.PARENT, parents).stream().map(RowState::row))
              .map(RowRef::id)
              .collect(toSet());
    }
    Optional<String> tenant =
        store
            .model()
            .rowOf(id)
            .filter(rows::containsKey)
            .map(
                row -> RowDocument.of(store.versions(), sessions.of(store.factory()), row).tenant())
            .or(() -> Optional.ofNullable(versioned.get(id)));
    rows.keySet().forEach(row -> versioned.remove(row.id()));
    return tenant
        .filter(job::covers)
        .map(own -> new Found(store, id, own, rows, versioned.keySet()));
  }

  /**
   * Whether a reference is only a collection's record of its member. With a join column, that lies
   * in the member's own row. The link to a trashed orphan is hidden from the application, which has
   * no way to remove it.
   */
  private static boolean leavesWithTarget(Reference reference, RowState target) {
    return reference.pointer() instanceof Pointer.Key key
        && key.membership() != null
        && (key.isListing()
            || (target.isTrashed()
                && key.membership()
                    .attribute()
                    .getAttributeMetadata()
                    .getCascadeStyle()
                    .hasOrphanDelete()));
  }

  /** The owner gets a version without the member. */
  private void unlink(Sessions sessions, Reference link) {
    Pointer.Key key = (Pointer.Key) link.pointer();
    Store store = job.storeOf(key.target());
    SharedSessionContractImplementor session = sessions.of(store.factory());
    RowRef owner = link.holder();
    if (owner != null) {
      store.versions().journal(session).changing(List.of(owner));
    }
    if (key.isListing()) {
      return;
    }
    Jdbc.update(
        session,
        new Sql("delete from " + key.site().table() + " where ")
            .add(
                key.key()
                    .as(key.site().table(), key.columns())
                    .in("", List.of(link.target().key()))));
    if (requireNonNull(key.membership()).attribute() instanceof PluralAttributeMapping list
        && list.getCollectionDescriptor().getCollectionSemantics().getCollectionClassification()
            == CollectionClassification.LIST) {
      closeGaps(session, list, requireNonNull(key.site().key()), requireNonNull(link.holderKey()));
    }
  }

  /** Link by link from the front, as a position is part of the table's key. */
  private static void closeGaps(
      SharedSessionContractImplementor session,
      PluralAttributeMapping list,
      KeyColumns owner,
      Object ownerKey) {
    String position = CollectionIndex.columnsOf(list.getIndexDescriptor()).list("");
    List<Integer> stored = new ArrayList<>();
    Jdbc.query(
        session,
        new Sql("select " + position + " from " + owner.table() + " where ")
            .add(owner.in("", List.of(ownerKey)))
            .add(" order by 1"),
        row -> stored.add(row.getInt(1)));
    int base = CollectionIndex.base(list);
    Jdbc.batch(
        session,
        "update %1$s set %2$s = ? where %2$s = ? and %3$s"
            .formatted(owner.table(), position, owner.matches("")),
        IntStream.range(0, stored.size())
            .filter(i -> stored.get(i) != base + i)
            .mapToObj(
                i ->
                    Stream.concat(
                            Stream.of(Sql.value(base + i), Sql.value(stored.get(i))),
                            owner.parameters(ownerKey).stream())
                        .toList())
            .toList());
  }

  private static SmartId spelledIn(Store store, SmartId id) {
    return store.model().rowOf(id).map(RowRef::id).orElse(id);
  }
}
