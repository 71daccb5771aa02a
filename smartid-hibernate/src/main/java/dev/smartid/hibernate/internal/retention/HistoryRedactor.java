package dev.smartid.hibernate.internal.retention;

import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Progress;
import dev.smartid.hibernate.RedactReport;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.internal.db.SecuredTables;
import dev.smartid.hibernate.internal.history.store.DocumentRedactor;
import dev.smartid.hibernate.internal.history.store.ErasureTable;
import dev.smartid.hibernate.internal.history.store.FeedTable;
import dev.smartid.hibernate.internal.history.store.HistoryMaintenance;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.VersionAction;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.model.Tenants;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.hibernate.persister.entity.EntityPersister;

/** Takes a field out of every version of a type, page by page. It leaves the rows alone. */
public final class HistoryRedactor {
  private final MaintenanceJob job;
  private final SmartType type;
  private final MaintainedUnit unit;
  private final DocumentRedactor redactor;
  private final String field;

  /** The field, and those that show the same data. */
  private final Set<String> paths = new LinkedHashSet<>();

  private final Set<String> knownFields = new TreeSet<>();

  /** The entity's own fields in which retries are no longer compared. */
  private final Set<String> forgotten = new HashSet<>();

  private boolean exists;
  private boolean mayHaveLobs;
  private long kept;

  /**
   * What one transaction has done with a page.
   *
   * @param wanted how many versions it tried to change
   */
  private record Tally(int read, int wanted, int rewritten, int kept) {}

  public HistoryRedactor(MaintenanceJob job, String typeName, String field) {
    this.job = job;
    this.field = Redactor.pathOf(field);
    this.type = typeNamed(job, typeName.strip());
    this.unit = job.unitOf(type);
    this.redactor = new DocumentRedactor(unit.history(), type);
  }

  public RedactReport redact() {
    exists = job.read(this::chooseFields);
    new HistoryWalk(job, type).forEachPage(this::redact);
    if (!exists) {
      throw new SmartIdException(
          "The type %s has no field '%s' to redact, and none of its versions has. Its fields are: %s."
              .formatted(type.name(), field, String.join(", ", knownFields)));
    }
    if (EnversAuditing.covers(type) && !job.options().dryRun()) {
      job.write(this::keepFromImport);
    }
    job.deleteLargeObjects();
    requireComplete();
    return new RedactReport(job.done(Progress.Step.VERSIONS_REDACTED), kept);
  }

  /** A report would say that the field is gone, while hidden entities still have it. */
  private void requireComplete() {
    MaintainedUnit unit = job.unitOf(type);
    String table = unit.history().tableName();
    if (!job.options().has(MaintenanceOptions.Flag.FOR_USER)
        && (job.hasSkippedHidden()
            || job.read(sessions -> SecuredTables.includes(sessions.of(unit.factory()), table)))) {
      throw new SmartIdException(
          "redactHistory() is incomplete: it has covered only the entities that auto-enabled filters and row-level security let it see. To cover all, call withoutFilters(), and connect as a role that bypasses row-level security. For one user's data, call asSeenBy.");
    }
  }

  private static SmartType typeNamed(MaintenanceJob job, String name) {
    List<String> alike =
        job.types().stream()
            .map(SmartType::name)
            .filter(name::equalsIgnoreCase)
            .distinct()
            .toList();
    return job.typeNamed(alike.size() == 1 ? alike.get(0) : name)
        .orElseThrow(
            () ->
                new SmartIdException(
                    "Cannot redact the unknown type '%s'. %s".formatted(name, job.knownTypes())));
  }

  /** Returns whether a class has the field, or an earlier call has taken it out of the versions. */
  private boolean chooseFields(MaintenanceSessions sessions) {
    paths.add(field);
    boolean mapped = false;
    boolean inElements = false;
    for (EntityPersister entity : EntityTables.classesOf(type.persister())) {
      RedactedFields fields = new RedactedFields(unit.model(), sessions.of(unit.factory()), entity);
      mapped |= fields.choose(field).isPresent();
      fields.paths().stream().filter(path -> !path.equalsIgnoreCase(field)).forEach(paths::add);
      fields.paths().forEach(path -> forgotten.add(path.split("\\.", -1)[0]));
      knownFields.addAll(fields.known());
      mayHaveLobs |= fields.mayHaveLobs();
      inElements |= fields.isInElements(field);
    }
    mayHaveLobs |= !mapped;
    forgotten.add(field.split("\\.", -1)[0]);
    return mapped
        || inElements
        || redactor.isVersioned(field)
        || unit.erasures(sessions).hasRedacted(type.name(), field);
  }

  /** A version that another redaction has changed meanwhile is read again. */
  private void redact(HistoryWalk.Page page) {
    Tally tally;
    do {
      tally = job.write(sessions -> redact(sessions, page));
      job.advance(Progress.Step.VERSIONS_REDACTED, tally.rewritten);
    } while (tally.wanted > 0 && !job.options().dryRun());
    kept += tally.kept;
    job.advance(Progress.Step.VERSIONS_READ, tally.read);
  }

  /**
   * The record is written with the first change, so that no change is without one. Only the
   * versions that change are locked, as a writer may be adding others.
   */
  private Tally redact(MaintenanceSessions sessions, HistoryWalk.Page page) {
    HistoryMaintenance history = unit.history(sessions);
    List<StoredVersion> all =
        page.read(history).stream()
            .filter(stored -> stored.id().type().equals(type.name()))
            .toList();
    exists =
        exists
            || all.stream()
                .anyMatch(stored -> redactor.without(stored.version(), field).isPresent());
    List<StoredVersion> read =
        unit.visible(
            sessions,
            all.stream().filter(stored -> job.covers(stored.tenant())).toList(),
            StoredVersion::id);
    Set<StoredVersion> last = history.currentAmong(read);
    Map<StoredVersion, String> states = new LinkedHashMap<>();
    for (StoredVersion stored : read) {
      without(stored.version(), last.contains(stored)).ifPresent(json -> states.put(stored, json));
    }
    int rewritten = job.options().dryRun() ? states.size() : rewrite(history, page, states);
    if (!job.options().dryRun()) { // a prune, or SQL, may have deleted versions that had the field
      history.deleteUnusedParts(
          read.stream().map(StoredVersion::id).distinct().toList(),
          read.stream().mapToLong(StoredVersion::number).max().orElse(0));
    }
    if (exists && mayHaveLobs && !job.options().dryRun()) {
      unit.largeObjects()
          .release(
              sessions.of(unit.factory()), read.stream().map(StoredVersion::id).collect(toSet()));
    }
    if (exists && !redactor.isVersioned(field) && !job.options().dryRun()) {
      // A short secret could be guessed from the digest that retries are compared with.
      unit.firstCalls()
          .forget(
              sessions.of(unit.factory()),
              read.stream()
                  .filter(
                      stored -> last.contains(stored) || stored.action() == VersionAction.DELETED)
                  .flatMap(stored -> type.rowSpelledBy(stored.id()).stream())
                  .distinct()
                  .toList(),
              forgotten);
    }
    if (rewritten > 0
        && job.done(Progress.Step.VERSIONS_REDACTED) == 0
        && !job.options().dryRun()) {
      record(sessions);
    }
    return new Tally(
        read.size(),
        states.size(),
        rewritten,
        (int)
            last.stream()
                .map(StoredVersion::version)
                .filter(
                    version ->
                        redactor.isVersioned(version, field) && redactor.hasValue(version, field))
                .count());
  }

  /** Envers may have values of a field that no version had. Returns whether it was on record. */
  private boolean keepFromImport(MaintenanceSessions sessions) {
    boolean recorded = unit.erasures(sessions).hasRedacted(type.name(), field);
    if (!recorded) {
      record(sessions);
    }
    return recorded;
  }

  private void record(MaintenanceSessions sessions) {
    String tenant =
        type.tenant() == null
            ? Tenants.SHARED
            : Objects.requireNonNullElse(job.tenant(), Tenants.SHARED);
    ErasureTable.Act act = unit.act(sessions, SmartEvent.Kind.REDACTED, job.options());
    act.record(Map.of(type.name(), tenant), List.of(field));
    act.feed(List.of(FeedTable.Removal.redacted(type.name(), tenant, List.of(field))));
  }

  /** A version's new state, if it needs one. A last version keeps what is still versioned. */
  private Optional<String> without(EntityVersion version, boolean last) {
    List<String> leaving =
        paths.stream().filter(path -> !(last && redactor.isVersioned(version, path))).toList();
    EntityVersion result = version;
    for (String path : leaving) {
      result = result.withJson(redactor.without(result, path).orElse(result.json()));
    }
    for (String path : leaving) {
      redactor.requireNotUpgradedBack(result, path);
    }
    return Optional.of(result.json()).filter(json -> !json.equals(version.json()));
  }

  private static int rewrite(
      HistoryMaintenance history, HistoryWalk.Page page, Map<StoredVersion, String> states) {
    if (states.isEmpty()) {
      return 0;
    }
    int count = history.rewrite(states);
    for (StoredVersion stored : page.read(history)) {
      if (states.containsKey(stored)) {
        throw SkippedWrites.failure("update the versions of " + stored.id());
      }
    }
    return count;
  }
}
