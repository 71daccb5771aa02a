package dev.smartid.hibernate.internal.retention;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Progress;
import dev.smartid.hibernate.RedactReport;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.history.store.DocumentRedactor;
import dev.smartid.hibernate.internal.history.store.ErasureTable;
import dev.smartid.hibernate.internal.history.store.FeedTable;
import dev.smartid.hibernate.internal.history.store.HistoryMaintenance;
import dev.smartid.hibernate.internal.history.store.RowDocument;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.model.Derivation;
import dev.smartid.hibernate.internal.model.Lookup;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.orm.EntityEvents;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Clears fields of one entity, in its row and its versions, in one transaction. */
public final class Redactor {
  private static final Pattern PATH =
      Pattern.compile("[\\p{javaJavaIdentifierPart}.&&[^\\p{Cntrl}]]{1,255}");

  private final MaintenanceJob job;

  public Redactor(MaintenanceJob job) {
    this.job = job;
  }

  public RedactReport redact(SmartId id, List<String> fields) {
    if (fields.isEmpty()) {
      throw new IllegalArgumentException("Name at least one field to redact.");
    }
    List<String> paths = fields.stream().map(Redactor::pathOf).distinct().toList();
    SmartType type = job.typeNamed(id.type()).orElseThrow(() -> job.unknownType(id));
    long versions =
        job.unitOf(type)
            .model()
            .rowOf(id)
            .flatMap(row -> job.write(sessions -> redact(sessions, row, paths)))
            .orElseThrow(() -> Refusals.unknown(id));
    job.deleteLargeObjects();
    job.advance(Progress.Step.VERSIONS_REDACTED, versions);
    return new RedactReport(versions, 0);
  }

  /** Empty if the entity has neither a row nor versions, or is hidden or another tenant's. */
  private Optional<Long> redact(MaintenanceSessions sessions, RowRef row, List<String> fields) {
    MaintainedUnit unit = job.unitOf(row.type());
    // These are read first, so that without a row none of them can be that of a newer entity.
    List<HistoryMaintenance.Span> spans = spansOf(sessions, unit, row);
    RowState state = unit.readOrLockDeleted(sessions, List.of(row), RowLock.EXCLUSIVE).get(row);
    if (unit.visibleRows(sessions).hides(row, Lookup.BY_ID)) {
      return Optional.empty();
    }
    if (state != null) {
      RowDocument before = RowDocument.of(unit.history(), sessions.of(unit.factory()), row);
      if (job.covers(before.tenant())) {
        return Optional.of(
            new Redaction(sessions, row, before.entity(), before.tenant(), fields).ofRow(state));
      }
    }
    return spans.stream()
        .max(Comparator.comparing(HistoryMaintenance.Span::latest))
        .flatMap(
            last ->
                classOf(sessions, unit, row, last)
                    .map(
                        entity ->
                            new Redaction(sessions, row, entity, last.tenant(), fields)
                                .ofDeleted(spans)));
  }

  private List<HistoryMaintenance.Span> spansOf(
      MaintenanceSessions sessions, MaintainedUnit unit, RowRef row) {
    return unit.history(sessions).spans(List.of(row.id())).stream()
        .filter(span -> job.covers(span.tenant()))
        .toList();
  }

  /** The class in an entity's last version. Empty if the entity has just been erased. */
  private static Optional<EntityPersister> classOf(
      MaintenanceSessions sessions, MaintainedUnit unit, RowRef row, HistoryMaintenance.Span span) {
    HistoryMaintenance history = unit.history(sessions);
    RowReader reader = unit.history().readerOf(row.type());
    return history
        .whole(
            history.read(new HistoryMaintenance.Cut(span, span.last(), span.last()), RowLock.NONE))
        .stream()
        .findFirst()
        .map(last -> unit.history().documents().of(reader, last.version()).schema().persister());
  }

  /** The work on one entity. Both ways to run it return how many versions have changed. */
  private final class Redaction {
    private final MaintenanceSessions sessions;
    private final MaintainedUnit unit;
    private final SharedSessionContractImplementor session;
    private final RowRef row;
    private final String tenant;
    private final RedactedFields covered;
    private final RowBlanker blanker;
    private final List<String> names = new ArrayList<>();

    /** The fields that neither the class nor any version so far has. */
    private final Set<String> unseen = new LinkedHashSet<>();

    private final List<String> paths;

    Redaction(
        MaintenanceSessions sessions,
        RowRef row,
        EntityPersister entity,
        String tenant,
        List<String> fields) {
      this.sessions = sessions;
      this.unit = job.unitOf(row.type());
      this.session = sessions.of(unit.factory());
      this.row = row;
      this.tenant = tenant;
      this.covered = new RedactedFields(unit.model(), session, entity);
      this.blanker = new RowBlanker(unit.model(), session, row, covered);
      for (String field : fields) {
        Optional<String> known = blanker.choose(field);
        names.add(known.orElse(field));
        if (known.isEmpty()) {
          unseen.add(field);
        }
      }
      blanker.checkChosen();
      this.paths = Stream.concat(covered.paths().stream(), unseen.stream()).toList();
    }

    /**
     * The change to the row is a version too, which is what tells a writer with an older snapshot
     * to read the row anew.
     */
    long ofRow(RowState state) {
      forgetFirstCall(unit, session, row, paths);
      unit.largeObjects().note(session, List.of(row));
      // This may record an outside change as a version, so the versions are cleared afterwards.
      unit.amend(sessions, List.of(row), () -> blanker.clear(state));
      Evictions.afterCommit(sessions, unit, List.of(row), tenant);
      long count =
          clearVersions(spansOf(sessions, unit, row), RowDocument.of(unit.history(), session, row));
      if (EntityEvents.hearsUpdates(row.type().persister())) {
        sessions.afterCommit(
            () -> {
              try (ListenerSession listeners =
                  ListenerSession.with(job, unit, tenant, List.of(row))) {
                listeners.updated();
              }
            });
      }
      return count;
    }

    long ofDeleted(List<HistoryMaintenance.Span> spans) {
      // A delete by SQL leaves the digests and the cached state.
      forgetFirstCall(unit, session, row, paths);
      Evictions.afterCommit(sessions, unit, List.of(row), tenant);
      return clearVersions(spans, null);
    }

    /** Gives the versions the values that the row has now, and puts the act on record. */
    private long clearVersions(List<HistoryMaintenance.Span> spans, @Nullable RowDocument after) {
      if (covered.mayHaveLobs() || !unseen.isEmpty()) {
        unit.largeObjects().release(session, List.of(row.id()));
      }
      DocumentRedactor redactor = new DocumentRedactor(unit.history(), row.type());
      long count =
          HistoryWalk.rewrite(
              unit.history(sessions),
              spans,
              version -> {
                // Only a field that the class has dropped may be in the versions alone.
                unseen.removeIf(
                    field ->
                        !redactor.isVersioned(version, field)
                            && redactor.without(version, field).isPresent());
                Optional<String> cleared = redactor.cleared(version, paths, after);
                EntityVersion result = version.withJson(cleared.orElse(version.json()));
                paths.forEach(path -> redactor.requireNotUpgradedBack(result, path));
                return cleared;
              });
      unseen.removeIf(field -> unit.erasures(sessions).hasRedacted(row.type().name(), field));
      if (!unseen.isEmpty()) {
        throw new SmartIdException(
            "%s has no field '%s' to redact. Its fields are: %s."
                .formatted(row, unseen.iterator().next(), String.join(", ", covered.known())));
      }
      ErasureTable.Act act = unit.act(sessions, SmartEvent.Kind.REDACTED, job.options());
      act.record(Map.of(row.id().toString(), tenant), names);
      act.feed(List.of(FeedTable.Removal.redacted(row.id().toString(), tenant, names)));
      long number = spans.stream().mapToLong(HistoryMaintenance.Span::last).max().orElse(0);
      sessions.afterCommit(() -> act.announce(row.id(), number));
      return count;
    }
  }

  /** The first call of a derived key has a digest of each field, and is found by the key. */
  private static void forgetFirstCall(
      MaintainedUnit unit,
      SharedSessionContractImplementor session,
      RowRef row,
      List<String> paths) {
    Derivation derivation = row.type().declaration().derivation();
    Set<String> fields =
        paths.stream()
            .map(path -> path.split("\\.", -1)[0])
            .collect(Collectors.toCollection(HashSet::new));
    if (derivation != null && fields.contains(derivation.keyField())) {
      unit.firstCalls().delete(session, List.of(row));
    } else {
      unit.firstCalls().forget(session, List.of(row), fields);
    }
  }

  static String pathOf(String field) {
    if (!PATH.matcher(field.strip()).matches()) {
      throw new IllegalArgumentException(
          "A field to redact is named by its path alone, such as email or address.city.");
    }
    return field.strip();
  }
}
