package dev.smartid.hibernate.internal.retention;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import dev.smartid.ReferencedException;
import dev.smartid.SmartId;
import dev.smartid.UnknownIdException;
import dev.smartid.hibernate.EraseReport;
import dev.smartid.hibernate.Hold;
import dev.smartid.hibernate.Progress;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.history.store.HistoryMaintenance;
import dev.smartid.hibernate.internal.history.store.RowDocument;
import dev.smartid.hibernate.internal.model.ComposedIdPart;
import dev.smartid.hibernate.internal.model.Lookup;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.Tenants;
import dev.smartid.hibernate.internal.orm.EntityEvents;
import dev.smartid.hibernate.internal.trash.TrashRecord;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hibernate.exception.ConstraintViolationException;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Removes one entity now, with all that is composed under it, in one transaction. */
public final class Eraser {
  private static final String FOREIGN_KEY_VIOLATION = "23503";

  private final MaintenanceJob job;

  /**
   * What a unit stores under an id: the rows, and the ids that have only versions.
   *
   * @param recorded the entities that go on record, each with its tenant. Children and links do
   *     not, as the ids of links and tags are data.
   * @param ofOthers the children and links that stay, as they are from another tenant's entity with
   *     the same key
   */
  private record Found(
      MaintainedUnit unit,
      SmartId id,
      Map<String, String> recorded,
      Map<RowRef, RowState> rows,
      Set<SmartId> withoutRow,
      Set<RowRef> ofOthers) {}

  public Eraser(MaintenanceJob job) {
    this.job = job;
  }

  public EraseReport erase(SmartId id) {
    Referrers referrers = new Referrers(job);
    EraseReport report;
    try (ListenerSession listeners = loadForListeners(id)) {
      report = job.write(sessions -> erase(sessions, referrers, id));
      job.deleteLargeObjects();
      if (listeners != null && !report.erased().isEmpty()) {
        listeners.deleted();
      }
    }
    job.trimFeeds();
    job.advance(Progress.Step.ENTITIES_REMOVED, report.erased().size());
    return report;
  }

  /** Listeners need the entities, which cannot be loaded afterwards. Null if nobody listens. */
  private @Nullable ListenerSession loadForListeners(SmartId id) {
    MaintainedUnit unit = job.typeNamed(id.type()).map(job::unitOf).orElse(null);
    if (unit == null
        || job.options().dryRun()
        || unit.model().types().stream()
            .noneMatch(type -> EntityEvents.hearsDeletes(type.persister()))) {
      return null;
    }
    return job.read(sessions -> find(sessions, unit, id))
        .map(
            found ->
                ListenerSession.with(
                    job,
                    unit,
                    requireNonNull(found.recorded.get(found.id.toString())),
                    found.rows.keySet()))
        .orElse(null);
  }

  private EraseReport erase(MaintenanceSessions sessions, Referrers referrers, SmartId id) {
    // A type that no unit has any more can still have versions.
    Collection<MaintainedUnit> units =
        job.typeNamed(id.type())
            .<Collection<MaintainedUnit>>map(type -> List.of(job.unitOf(type)))
            .orElse(job.units());
    Found found =
        units.stream().flatMap(unit -> find(sessions, unit, id).stream()).findFirst().orElse(null);
    if (found == null) {
      for (MaintainedUnit unit : units) {
        // Under row-level security, a row that has no versions may be there all the same.
        if (!wasErased(sessions, unit, id) && unit.model().rowOf(id).isPresent()) {
          requireVisible(sessions, unit, id);
          keepFromImport(sessions, unit, unit.model().rowOf(id).orElseThrow());
        }
      }
      if (units.stream()
          .allMatch(unit -> unit.model().rowOf(id).isEmpty() && !wasErased(sessions, unit, id))) {
        throw job.unknownType(id);
      }
      return new EraseReport(List.of(), 0, List.of());
    }
    requireVisible(sessions, found.unit, id);
    List<ReferringRow> references = new ArrayList<>();
    if (!found.rows.isEmpty()) {
      referrers.find(
          sessions, new ReferenceTargets(job::rowsOf, found.rows.keySet()), references::add);
      references.removeIf(reference -> found.ofOthers.contains(reference.referrer()));
    }
    List<Hold> holds = holdsAmong(sessions, found, references);
    if (!holds.isEmpty()) {
      if (!job.options().dryRun()) {
        throw refusal(sessions, found, holds);
      }
      return new EraseReport(List.of(), 0, holds);
    }
    PermanentDelete removal =
        new PermanentDelete(job, found.unit, sessions, found.rows.keySet(), found.withoutRow);
    for (String tenant : new HashSet<>(found.recorded.values())) {
      Evictions.afterCommit(sessions, found.unit, removal.entities(), tenant);
    }
    try {
      removal.run(SmartEvent.Kind.ERASED, references, found.recorded);
    } catch (ConstraintViolationException e) {
      if (!FOREIGN_KEY_VIOLATION.equals(e.getSQLState())) {
        throw e;
      }
      throw new ReferencedException(
          found.id,
          "Cannot erase %s, and nothing has changed. A row that this call cannot see refers to it through the foreign key %s."
              .formatted(found.id, e.getConstraintName()));
    }
    return new EraseReport(List.copyOf(removal.ids()), removal.versions(), List.of());
  }

  /**
   * Envers may have the past of an entity of which nothing is stored here. The id is noted as a
   * purged one is, by its hash, as no erase has taken place that {@code erasures} could list.
   */
  private void keepFromImport(MaintenanceSessions sessions, MaintainedUnit unit, RowRef row) {
    if (EnversAuditing.covers(row.type())
        && !job.options().dryRun()
        && unit.read(sessions, List.of(row), RowLock.NONE).isEmpty()) { // or another tenant has it
      unit.act(sessions, SmartEvent.Kind.PURGED, job.options())
          .record(
              Map.of(row.id().toString(), Objects.requireNonNullElse(job.tenant(), Tenants.SHARED)),
              List.of());
    }
  }

  private static boolean wasErased(MaintenanceSessions sessions, MaintainedUnit unit, SmartId id) {
    return unit.erasures(sessions)
        .any(SmartEvent.Kind.ERASED, List.of(unit.spelling(id)))
        .isPresent();
  }

  private static void requireVisible(
      MaintenanceSessions sessions, MaintainedUnit unit, SmartId id) {
    if (!unit.visibleRows(sessions).hiddenIds(List.of(id), Lookup.BY_ID).isEmpty()) {
      throw new UnknownIdException(
          id,
          "No entity that this call can see has the id %s, so nothing was erased. To reach hidden rows, use withoutFilters(), or a role that bypasses row-level security."
              .formatted(id));
    }
  }

  /** A call for one tenant neither changes nor names the rows of another. */
  private List<Hold> holdsAmong(
      MaintenanceSessions sessions, Found found, List<ReferringRow> references) {
    Set<Hold> holds = new LinkedHashSet<>();
    List<SmartId> leaving =
        Stream.concat(found.rows.keySet().stream().map(RowRef::id), found.withoutRow.stream())
            .toList();
    if (!found.unit.visibleRows(sessions).hiddenIds(leaving, Lookup.BY_ID).isEmpty()) {
      return List.of(ReferringRow.hiddenHold(found.id));
    }
    references.stream()
        .collect(
            groupingBy(
                reference -> reference.reference().referencing(),
                LinkedHashMap::new,
                Collectors.toList()))
        .forEach(
            (referencing, own) -> {
              Set<Object> foreign = ofOtherTenants(sessions, referencing, own);
              for (ReferringRow reference : own) {
                if (foreign.contains(reference.referrerKey())) {
                  holds.add(
                      new Hold(
                          found.id,
                          Hold.Kind.ROW,
                          null,
                          "A row of another tenant refers to %s.".formatted(found.id)));
                } else if (!found.rows.containsKey(reference.referrer())
                    && !reference.isPlace(
                        requireNonNull(found.rows.get(reference.target())).isTrashed())) {
                  holds.add(reference.hold());
                }
              }
            });
    return List.copyOf(holds);
  }

  private Set<Object> ofOtherTenants(
      MaintenanceSessions sessions, ReferencingTable referencing, List<ReferringRow> references) {
    EntityPersister root = referencing.root();
    return job.tenant() == null || root == null
        ? new HashSet<>()
        : Tenants.keysOfOthers(
            sessions.of(referencing.factory()),
            root,
            references.stream()
                .flatMap(reference -> Stream.ofNullable(reference.referrerKey()))
                .toList());
  }

  private ReferencedException refusal(MaintenanceSessions sessions, Found found, List<Hold> holds) {
    SmartId id = found.id;
    RowState entity = found.rows.get(found.unit.model().rowOf(id).orElse(null));
    Set<SmartId> taken =
        entity == null || job.options().has(MaintenanceOptions.Flag.CASCADE)
            ? new HashSet<>()
            : TakenAlong.by(found.unit, sessions, entity).stream().map(RowRef::id).collect(toSet());
    return new ReferencedException(
        id,
        "Cannot erase %s, and nothing has changed. %s Change or erase what refers to it%s.%s"
            .formatted(
                id,
                holds.stream()
                    .limit(PurgeHolds.PER_ENTITY)
                    .map(Hold::description)
                    .collect(joining(" ")),
                holds.size() > PurgeHolds.PER_ENTITY
                    ? "; a dry run lists all " + holds.size() + " references"
                    : "",
                holds.stream().map(Hold::holder).anyMatch(taken::contains)
                    ? " To also erase what its delete took to the trash, call withCascade().erase(id)."
                    : ""));
  }

  /** Locks each parent before it looks for children and links, so that none is being attached. */
  private Optional<Found> find(MaintenanceSessions sessions, MaintainedUnit unit, SmartId asked) {
    SmartId id = unit.spelling(asked);
    Map<RowRef, RowState> rows = new LinkedHashMap<>();
    Map<SmartId, String> versioned = new HashMap<>();
    Map<String, String> recorded = new TreeMap<>();
    Set<SmartId> generation = new HashSet<>(Set.of(id));
    for (TrashRecord taken : takenAlong(sessions, unit, id)) {
      generation.add(taken.id());
      if (unit.model().rowOf(taken.id()).flatMap(unit.model()::parentOf).isEmpty()) {
        recorded.put(taken.id().toString(), taken.tenant());
      }
    }
    List<HistoryMaintenance.Span> spans = unit.history(sessions).spans(List.of(id));
    RowRef traceless =
        unit.model()
            .rowOf(id)
            .filter(
                row -> spans.isEmpty() && unit.read(sessions, List.of(row), RowLock.NONE).isEmpty())
            .orElse(null);
    boolean ownOnly =
        isAnothersRow(sessions, unit, id)
            || (traceless != null && traceless.type().tenant() != null && job.tenant() != null);
    Set<String> otherOwners =
        spans.stream()
            .map(HistoryMaintenance.Span::tenant)
            .filter(owner -> !job.covers(owner))
            .collect(toSet());
    Set<RowRef> ofOthers = new HashSet<>();
    // What another tenant has under the same key stays, with the children that have no tenant.
    Predicate<String> inReach = owner -> ownOnly ? owner.equals(job.tenant()) : job.covers(owner);
    Predicate<String> stays = owner -> ownOnly ? !inReach.test(owner) : otherOwners.contains(owner);
    while (!generation.isEmpty()) {
      List<RowRef> candidates =
          generation.stream().flatMap(member -> unit.model().rowOf(member).stream()).toList();
      Map<RowRef, RowState> present = unit.readOrLockDeleted(sessions, candidates, job.lock());
      if (ownOnly || !otherOwners.isEmpty()) {
        present.keySet().stream()
            .filter(row -> stays.test(tenantOf(sessions, unit, row)))
            .forEach(ofOthers::add);
        present.keySet().removeAll(ofOthers);
      }
      rows.putAll(present);
      unit.history(sessions).spans(generation).stream()
          .filter(
              span ->
                  unit.isTagLink(span.id())
                      ? !stays.test(span.tenant())
                      : inReach.test(span.tenant()))
          .forEach(span -> versioned.put(span.id(), span.tenant()));
      List<RowRef> parents =
          candidates.stream()
              .filter(
                  row ->
                      rows.containsKey(row)
                          || versioned.containsKey(row.id())
                          || row.equals(traceless))
              .toList();
      generation =
          Stream.concat(
                  parents.stream().flatMap(row -> unit.model().childrenOf(row).stream()),
                  unit.links(sessions, ComposedIdPart.PARENT, parents).stream().map(RowState::row))
              .map(RowRef::id)
              .collect(toCollection(HashSet::new));
      for (RowRef link : unit.versionedLinks(sessions, parents)) {
        generation.add(link.id());
      }
    }
    Optional<String> tenant =
        unit.model()
            .rowOf(id)
            .filter(rows::containsKey)
            .map(row -> tenantOf(sessions, unit, row))
            .or(() -> Optional.ofNullable(versioned.get(id)));
    if (tenant.isEmpty() && traceless != null) {
      // SQL may have deleted it without a version, and left its children and links.
      tenant =
          Stream.concat(
                  rows.keySet().stream().map(row -> tenantOf(sessions, unit, row)),
                  versioned.values().stream())
              .map(owner -> traceless.type().tenant() == null ? Tenants.SHARED : owner)
              .max(Comparator.comparing(owner -> !owner.equals(Tenants.SHARED)));
    }
    rows.keySet().forEach(row -> versioned.remove(row.id()));
    tenant.ifPresent(own -> recorded.put(id.toString(), own));
    return tenant
        .filter(job::covers)
        .map(own -> new Found(unit, id, recorded, rows, versioned.keySet(), ofOthers));
  }

  private boolean isAnothersRow(MaintenanceSessions sessions, MaintainedUnit unit, SmartId id) {
    return job.tenant() != null
        && unit
            .read(sessions, unit.model().rowOf(id).stream().toList(), job.lock())
            .keySet()
            .stream()
            .anyMatch(row -> !job.covers(tenantOf(sessions, unit, row)));
  }

  private static String tenantOf(MaintenanceSessions sessions, MaintainedUnit unit, RowRef row) {
    return RowDocument.of(unit.history(), sessions.of(unit.factory()), row).tenant();
  }

  /** Locks what the entity's delete took, if that is to go too. A restore locks in this order. */
  private List<TrashRecord> takenAlong(
      MaintenanceSessions sessions, MaintainedUnit unit, SmartId id) {
    RowRef row = unit.model().rowOf(id).orElse(null);
    RowState entity =
        row == null || !job.options().has(MaintenanceOptions.Flag.CASCADE)
            ? null
            : unit.read(sessions, List.of(row), job.lock()).get(row);
    if (entity == null) {
      return List.of();
    }
    Set<RowRef> taken = TakenAlong.by(unit, sessions, entity);
    unit.read(sessions, taken, job.lock()).values().stream()
        .filter(member -> member.mark() != entity.mark())
        .forEach(member -> taken.remove(member.row()));
    List<SmartId> ids = taken.stream().map(RowRef::id).toList();
    return unit.trash(sessions).of(ids).stream()
        .filter(member -> job.covers(member.tenant()))
        .toList();
  }
}
