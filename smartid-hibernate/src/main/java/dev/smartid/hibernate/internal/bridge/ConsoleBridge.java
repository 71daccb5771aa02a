package dev.smartid.hibernate.internal.bridge;

import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.hibernate.Change;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.feed.ConsumerLag;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.read.EntityStates;
import dev.smartid.hibernate.internal.history.read.VersionCounts;
import dev.smartid.hibernate.internal.history.read.VisibleRows;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.history.write.Journal;
import dev.smartid.hibernate.internal.model.Lookup;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.model.Tenants;
import dev.smartid.hibernate.internal.session.RelatedRows;
import dev.smartid.hibernate.internal.session.SmartRuntime;
import dev.smartid.hibernate.internal.trash.TrashListing;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;

/**
 * The only internal class that the console may use. It answers, for one entity manager, what the
 * API has no call for. All of it shows only what a query of that entity manager would.
 */
public final class ConsoleBridge {
  /** How far back it looks for the last change of a field. */
  private static final int MAX_BLAMED = 2_000;

  private final SessionImplementor session;

  /** For the history, as {@link HistoryServices#catchUp} has returned it. */
  private final SessionImplementor reader;

  private final HistoryServices history;
  private final SmartModel model;
  private final EntityStates states;

  /**
   * A type of a persistence unit.
   *
   * @param fields the paths of its classes' versioned fields
   * @param references the paths of those that refer to smart entities
   * @param secrets the paths of those that look like secrets
   * @param retention the parts of its retention rule, as they are written
   */
  public record Type(
      String name,
      Class<?> root,
      boolean isComposed,
      boolean hasHistory,
      boolean hasTrash,
      List<String> fields,
      Set<String> references,
      Set<String> secrets,
      Map<String, String> retention) {}

  /**
   * An entity at one point.
   *
   * @param fields by path, as a {@link Change} has them
   * @param version the one that is shown. For a row it is the last, where that is asked for.
   */
  public record Snapshot(
      SmartId id,
      Class<?> javaType,
      EntityVersion.Status status,
      Map<String, @Nullable Object> fields,
      @Nullable EntityVersion version) {}

  /**
   * A version, which lacks its JSON.
   *
   * @param changes null if they are not known
   */
  public record Edit(EntityVersion version, @Nullable List<Change> changes) {}

  /** See {@link VersionCounts}. */
  public record Counts(
      List<Long> versions, @Nullable Instant oldest, @Nullable Instant countedFrom) {}

  public ConsoleBridge(EntityManager entityManager) {
    this.session = entityManager.unwrap(SessionImplementor.class);
    this.history = SmartRuntime.require(session.getFactory()).history();
    this.model = history.model();
    this.reader = history.catchUp(session);
    this.states = new EntityStates(history, reader);
  }

  public static List<Type> typesOf(EntityManagerFactory factory) {
    SmartRuntime runtime = SmartRuntime.require(factory.unwrap(SessionFactoryImplementor.class));
    List<Type> types = new ArrayList<>();
    for (SmartType type : runtime.model().types()) {
      Collection<DocumentSchema> schemas = runtime.history().readerOf(type).schemas();
      types.add(
          new Type(
              type.name(),
              type.persister().getMappedClass(),
              type.isComposed(),
              type.declaration().hasHistory(),
              type.declaration().hasTrash(),
              schemas.stream().flatMap(EntityStates::pathsOf).distinct().sorted().toList(),
              schemas.stream().flatMap(EntityStates::referencesOf).collect(toSet()),
              schemas.stream().flatMap(EntityStates::secretsOf).collect(toSet()),
              runtime.store().rules().textOf(type)));
    }
    return types;
  }

  /** The time at which the entities around a version are as that version saw them. */
  public static Instant timeOf(EntityVersion version) {
    return EntityStates.timeOf(version);
  }

  /** Whether the session sees only one tenant of a {@code @TenantId} column. */
  public boolean isConfinedToTenant() {
    return Tenants.of(session) != null;
  }

  public Set<SmartId> hiddenAmong(Collection<SmartId> ids) {
    return new VisibleRows(history, reader).hiddenIds(ids, Lookup.QUERY);
  }

  /** An entity's row or, if that is gone, its last version. */
  public Optional<Snapshot> now(SmartId id) {
    return model
        .rowOf(id)
        .flatMap(
            row -> {
              Optional<EntityVersion> last = withHistory(row).flatMap(states::last);
              return Optional.ofNullable(states.ofRows(List.of(row)).get(row))
                  .or(
                      () ->
                          last.map(version -> states.of(row, version).document())
                              .map(
                                  document ->
                                      new EntityStates.State(
                                          row.id(), EntityVersion.Status.DELETED, document)))
                  .map(state -> snapshot(state, last.orElse(null)));
            });
  }

  /** The rows of some ids, live or trashed, in their order. */
  public List<Snapshot> rows(List<SmartId> ids) {
    return snapshots(ids.stream().flatMap(id -> model.rowOf(id).stream()).toList());
  }

  public Optional<Snapshot> at(SmartId id, long number) {
    return versioned(id, row -> states.version(row, number));
  }

  public Optional<Snapshot> asOf(SmartId id, Instant time) {
    return versioned(id, row -> states.asOf(row, time));
  }

  /** Empty if the entity lacks either version. Version 0 stands for no entity. */
  public Optional<List<Change>> diff(SmartId id, long from, long to) {
    return document(id, from == 0 ? to : from)
        .flatMap(
            before ->
                document(id, to == 0 ? from : to)
                    .map(
                        after ->
                            states.diff(
                                from == 0 ? before.emptied() : before,
                                to == 0 ? after.emptied() : after)));
  }

  /**
   * The version that last changed each field of what {@link #now} has returned, as far as the
   * newest versions tell. None has written a value that SQL has changed since.
   */
  public Map<String, EntityVersion> blame(Snapshot now) {
    EntityVersion last = now.version();
    if (last == null) {
      return Map.of();
    }
    RowRef row = model.rowOf(now.id()).orElseThrow();
    long oldest = states.oldestNumber(row);
    try {
      Map<String, EntityVersion> blame =
          new HashMap<>(
              SmartSession.of(session)
                  .history()
                  .blame(last.id(), Math.max(oldest > 1 ? oldest : 0, last.number() - MAX_BLAMED)));
      states.changedSince(row, last).forEach(blame::remove);
      return blame;
    } catch (SmartIdException unreadable) {
      // An old value that no longer fits its field must not keep the entity from being shown.
      return Map.of();
    }
  }

  /** The entities that the session's transaction has changed. */
  public List<SmartId> changedSoFar() {
    history.catchUp(session);
    return Optional.ofNullable(history.existingJournal(session)).map(Journal::transaction).stream()
        .flatMap(
            own ->
                SmartSession.of(session).history().stream(
                    VersionQuery.all().inChange(own.change())))
        .filter(version -> version.action() != EntityVersion.Action.FOUND)
        .map(EntityVersion::id)
        .toList();
  }

  /** One page of a type's trashed entities, or else of all the deletes. */
  public List<? extends TrashEntry<?>> trash(
      @Nullable Type type, Set<String> exceptedTypes, Paging paging) {
    TrashListing listing =
        new TrashListing(
            SmartRuntime.require(session.getFactory()).trash(), session, exceptedTypes);
    return type == null ? listing.roots(paging) : listing.of(type.root(), paging);
  }

  /** The first rows that are related to an entity, by the kind of relation. */
  public Map<String, List<Snapshot>> related(SmartId id, int limit, Predicate<SmartId> leftOut) {
    RelatedRows rows =
        new RelatedRows(history, reader, model.rowOf(id).orElseThrow(), limit, leftOut);
    Map<String, List<Snapshot>> related = new LinkedHashMap<>();
    related.put("parent", snapshots(rows.parents()));
    related.put("child", snapshots(rows.children()));
    related.put("link", snapshots(rows.links()));
    related.put("tag", snapshots(rows.tags()));
    return related;
  }

  /** The parent of a composed child, or both ends of a link. */
  public List<Snapshot> parents(SmartId id) {
    return snapshots(
        new RelatedRows(history, reader, model.rowOf(id).orElseThrow(), 2, other -> false)
            .parents());
  }

  public List<Edit> edits(VersionQuery query, Paging paging) {
    List<Edit> edits = new ArrayList<>();
    states
        .changes(query, paging)
        .forEach((version, changes) -> edits.add(new Edit(version, changes.orElse(null))));
    return edits;
  }

  public Counts count(VersionQuery query, List<Instant> bounds, int maxRead) {
    VersionCounts counts = new VersionCounts(history, reader, query, bounds, maxRead);
    return new Counts(counts.versions(), counts.oldest(), counts.countedFrom());
  }

  /** The lag of each consumer of the change feed, unless that is off. */
  public Optional<Map<String, Duration>> lags() {
    return history.feed().isEnabled()
        ? Optional.of(new ConsumerLag(history, reader).ofAll())
        : Optional.empty();
  }

  private Optional<Snapshot> versioned(SmartId id, Function<RowRef, Optional<EntityVersion>> read) {
    return model
        .rowOf(id)
        .flatMap(ConsoleBridge::withHistory)
        .flatMap(row -> read.apply(row).map(version -> snapshot(states.of(row, version), version)));
  }

  private Optional<Documents.Document> document(SmartId id, long number) {
    return model
        .rowOf(id)
        .flatMap(ConsoleBridge::withHistory)
        .flatMap(row -> states.version(row, number).map(found -> states.of(row, found).document()));
  }

  private static Optional<RowRef> withHistory(RowRef row) {
    return Optional.of(row).filter(found -> found.type().declaration().hasHistory());
  }

  private List<Snapshot> snapshots(List<RowRef> rows) {
    Map<RowRef, EntityStates.State> found = states.ofRows(rows);
    return rows.stream()
        .flatMap(row -> Stream.ofNullable(found.get(row)))
        .map(state -> snapshot(state, null))
        .toList();
  }

  private Snapshot snapshot(EntityStates.State state, @Nullable EntityVersion version) {
    return new Snapshot(
        state.id(),
        state.document().schema().persister().getMappedClass(),
        state.status(),
        states.fieldsOf(state),
        version);
  }
}
