package dev.smartid.hibernate.internal.retention;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.UnknownIdException;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Progress;
import dev.smartid.hibernate.RedactReport;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.history.store.DocumentRedactor;
import dev.smartid.hibernate.internal.history.store.ErasureTable;
import dev.smartid.hibernate.internal.history.store.HistoryMaintenance;
import dev.smartid.hibernate.internal.history.store.RowDocument;
import dev.smartid.hibernate.internal.model.Derivation;
import dev.smartid.hibernate.internal.model.Lookup;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.orm.EntityEvents;
import java.util.ArrayList;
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
        job.storeOf(type)
            .model()
            .rowOf(id)
            .flatMap(row -> job.write(sessions -> redact(sessions, row, paths)))
            .orElseThrow(
                () ->
                    new UnknownIdException(
                        id,
                        "No entity has the id "
                            + id
                            + ", in the trash or outside it."
                            + (type.declaration().hasTrash()
                                ? ""
                                : " To remove the versions of a deleted one, erase it.")));
    job.deleteLargeObjects();
    job.advance(Progress.Step.VERSIONS_REDACTED, versions);
    return new RedactReport(versions, 0);
  }

  /**
   * Empty if there is no row, or it is hidden or another tenant's. The change is a version too,
   * which is what tells a writer with an older snapshot to read the row anew.
   */
  private Optional<Long> redact(MaintenanceSessions sessions, RowRef row, List<String> fields) {
    MaintainedUnit store = job.storeOf(row.type());
    RowState state = store.read(sessions, List.of(row), RowLock.EXCLUSIVE).get(row);
    if (state == null || store.visibleRows(sessions).hides(row, Lookup.BY_ID)) {
      return Optional.empty();
    }
    SharedSessionContractImplementor session = sessions.of(store.factory());
    RowDocument before = RowDocument.of(store.history(), session, row);
    if (!job.covers(before.tenant())) {
      return Optional.empty();
    }
    RedactedFields covered = new RedactedFields(store.model(), session, before.entity());
    RowBlanker blanker = new RowBlanker(store.model(), session, row, covered);
    List<String> names = new ArrayList<>();
    Set<String> unseen = new LinkedHashSet<>();
    for (String field : fields) {
      Optional<String> known = blanker.choose(field);
      names.add(known.orElse(field));
      if (known.isEmpty()) {
        unseen.add(field);
      }
    }
    List<String> paths = Stream.concat(covered.paths().stream(), unseen.stream()).toList();
    forgetFirstCall(store, session, row, paths);
    store.largeObjects().note(session, List.of(row));
    // This may record an outside change as a version, so the versions are cleared afterwards.
    store.amend(sessions, List.of(row), () -> blanker.clear(state));
    if (covered.mayHaveLobs() || !unseen.isEmpty()) {
      store.largeObjects().release(session, List.of(row.id()));
    }
    RowDocument after = RowDocument.of(store.history(), session, row);

    DocumentRedactor scrubber = new DocumentRedactor(store.history(), row.type());
    HistoryMaintenance history = store.history(sessions);
    List<HistoryMaintenance.Span> spans =
        history.spans(List.of(row.id())).stream()
            .filter(span -> job.covers(span.tenant()))
            .toList();
    long count =
        HistoryWalk.rewrite(
            history,
            spans,
            version -> {
              // Only a field that the class has dropped may be in the versions alone.
              unseen.removeIf(
                  field ->
                      !scrubber.isVersioned(version, field)
                          && scrubber.without(version, field).isPresent());
              Optional<String> cleared = scrubber.cleared(version, paths, after);
              EntityVersion result = version.withJson(cleared.orElse(version.json()));
              paths.forEach(path -> scrubber.requireNotUpgradedBack(result, path));
              return cleared;
            });
    unseen.removeIf(field -> store.erasures(sessions).hasRedacted(row.type().name(), field));
    if (!unseen.isEmpty()) {
      throw new SmartIdException(
          "%s has no field '%s' to redact. Its fields are: %s."
              .formatted(row, unseen.iterator().next(), String.join(", ", covered.known())));
    }

    Evictions.afterCommit(sessions, store, List.of(row), before.tenant());
    ErasureTable.Act act = store.act(sessions, SmartEvent.Kind.REDACTED, job.options());
    act.record(Map.of(row.id().toString(), before.tenant()), names);
    long number = spans.stream().mapToLong(HistoryMaintenance.Span::last).max().orElse(0);
    sessions.afterCommit(() -> act.announce(row.id(), number));
    if (EntityEvents.hearsUpdates(row.type().persister())) {
      sessions.afterCommit(
          () -> {
            try (ListenerSession listeners =
                ListenerSession.with(job, store, before.tenant(), List.of(row))) {
              listeners.updated();
            }
          });
    }
    return Optional.of(count);
  }

  /** The first call of a derived key has a digest of each field, and is found by the key. */
  private static void forgetFirstCall(
      MaintainedUnit store,
      SharedSessionContractImplementor session,
      RowRef row,
      List<String> paths) {
    Derivation derivation = row.type().declaration().derivation();
    Set<String> fields =
        paths.stream()
            .map(path -> path.split("\\.", -1)[0])
            .collect(Collectors.toCollection(HashSet::new));
    if (derivation != null && fields.contains(derivation.keyField())) {
      store.firstCalls().delete(session, List.of(row));
    } else {
      store.firstCalls().forget(session, List.of(row), fields);
    }
  }

  static String pathOf(String field) {
    if (!PATH.matcher(requireNonNull(field, "field must not be null").strip()).matches()) {
      throw new IllegalArgumentException(
          "A field to redact is named by its path alone, such as email or address.city.");
    }
    return field.strip();
  }
}
