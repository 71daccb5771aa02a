package dev.smartid.hibernate.internal.retention;

import dev.smartid.SmartId;
import dev.smartid.hibernate.BaselineReport;
import dev.smartid.hibernate.Progress;
import dev.smartid.hibernate.VerifyReport;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.store.HistoryMaintenance;
import dev.smartid.hibernate.internal.history.store.HistorySearch;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.VersionAction;
import dev.smartid.hibernate.internal.history.write.RowVerifier;
import dev.smartid.hibernate.internal.model.RowLog;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.support.TextLog;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares rows with their history, and records those that differ. */
public final class HistoryCheck {
  private final MaintenanceJob job;
  private long recorded;
  private long withoutHistory;

  public HistoryCheck(MaintenanceJob job) {
    this.job = job;
  }

  public BaselineReport baseline() {
    survey(
        (type, rows) -> {},
        (type, findings) ->
            recorded +=
                job.options().dryRun()
                    ? findings.size()
                    : job.read(
                        sessions -> {
                          List<RowState> locked = lock(sessions, type, findings.keySet());
                          int count =
                              problems(
                                      compare(
                                          sessions,
                                          type,
                                          locked.stream().map(RowState::row).toList()))
                                  .size();
                          verifier(sessions, type).record(locked);
                          return count;
                        }));
    return new BaselineReport(job.done(Progress.Step.ROWS_CHECKED), recorded);
  }

  public VerifyReport verify() {
    List<SmartId> differing = new ArrayList<>();
    Set<SmartId> withoutRow = new TreeSet<>();
    survey(
        (type, rows) -> {
          if (type.isComposed()) {
            withoutRow.addAll(
                job.read(sessions -> new MissingParents(job.unitOf(type), sessions).of(rows)));
          }
        },
        (type, findings) -> {
          List<RowRef> inDoubt =
              findings.entrySet().stream()
                  .filter(finding -> finding.getValue() == RowVerifier.Finding.DIFFERS)
                  .map(Map.Entry::getKey)
                  .toList();
          withoutHistory += findings.size() - inDoubt.size();
          job.read(
                  sessions ->
                      problems(
                          compare(
                              sessions,
                              type,
                              lock(sessions, type, inDoubt).stream().map(RowState::row).toList())))
              .keySet()
              .forEach(row -> differing.add(row.id()));
        });

    Set<String> unknownTypes = new TreeSet<>();
    job.units()
        .forEach(unit -> unknownTypes.addAll(job.read(sessions -> search(sessions, unit).types())));
    for (SmartType type : job.types()) {
      unknownTypes.remove(type.name());
      if (type.declaration().hasHistory()) {
        findWithoutRow(type, withoutRow);
      }
    }
    return new VerifyReport(
        job.done(Progress.Step.ROWS_CHECKED),
        withoutHistory,
        differing.stream().sorted().toList(),
        List.copyOf(withoutRow),
        Collections.unmodifiableSet(unknownTypes));
  }

  /**
   * Compares every row without locking it.
   *
   * @param checked gets all the rows, some at a time
   * @param followUp gets those that do not match
   */
  private void survey(
      BiConsumer<SmartType, List<RowRef>> checked,
      BiConsumer<SmartType, Map<RowRef, RowVerifier.Finding>> followUp) {
    for (SmartType type : job.types()) {
      job.read(sessions -> RowLog.where(sessions.of(type.persister().getFactory()), type, "1 = 1"))
          .forEachBlock(
              block -> {
                for (List<RowRef> rows : Sql.chunks(block)) {
                  Map<RowRef, RowVerifier.Finding> findings =
                      job.read(
                          sessions ->
                              compare(
                                  sessions,
                                  type,
                                  job.unitOf(type).visible(sessions, rows, RowRef::id)));
                  checked.accept(type, List.copyOf(findings.keySet()));
                  Map<RowRef, RowVerifier.Finding> problems = problems(findings);
                  if (!problems.isEmpty()) {
                    followUp.accept(type, problems);
                  }
                  job.advance(Progress.Step.ROWS_CHECKED, findings.size());
                }
              });
    }
  }

  private void findWithoutRow(SmartType type, Set<SmartId> withoutRow) {
    MaintainedUnit unit = job.unitOf(type);
    TextLog ids =
        job.read(
            sessions -> {
              TextLog log = new TextLog();
              search(sessions, unit).forEachEntity(type, id -> log.add(id.toString()));
              return log;
            });
    ids.forEachBlock(
        lines ->
            withoutRow.addAll(
                job.read(
                    sessions -> {
                      Set<SmartId> missing =
                          lines.stream()
                              .map(SmartId::parse)
                              .collect(Collectors.toCollection(HashSet::new));
                      unit.read(
                              sessions,
                              missing.stream()
                                  .flatMap(id -> type.rowSpelledBy(id).stream())
                                  .toList(),
                              RowLock.NONE)
                          .keySet()
                          .forEach(row -> missing.remove(row.id()));
                      // One that has been purged or erased since has lost its versions too.
                      return unit
                          .history(sessions)
                          .spans(unit.visible(sessions, List.copyOf(missing), id -> id))
                          .stream()
                          .collect(
                              Collectors.groupingBy(
                                  HistoryMaintenance.Span::tenant,
                                  Collectors.mapping(
                                      HistoryMaintenance.Span::id, Collectors.toList())))
                          .entrySet()
                          .stream()
                          .flatMap(own -> undeleted(sessions, unit, own.getKey(), own.getValue()))
                          .distinct()
                          .toList();
                    })));
  }

  /** Those of a tenant's entities whose last versions do not record a real delete. */
  private static Stream<SmartId> undeleted(
      MaintenanceSessions sessions, MaintainedUnit unit, String tenant, List<SmartId> ids) {
    return unit.history().table(sessions.of(unit.factory()), tenant).latest(ids).values().stream()
        .filter(last -> last.action() != VersionAction.DELETED)
        .map(StoredVersion::id);
  }

  /**
   * As the first statement of its transaction, this also makes InnoDB's snapshot as new as the
   * locks.
   */
  private List<RowState> lock(
      MaintenanceSessions sessions, SmartType type, Collection<RowRef> rows) {
    return List.copyOf(job.unitOf(type).read(sessions, rows, RowLock.EXCLUSIVE).values());
  }

  private Map<RowRef, RowVerifier.Finding> compare(
      MaintenanceSessions sessions, SmartType type, List<RowRef> rows) {
    return type.declaration().hasHistory()
        ? verifier(sessions, type).compare(type, rows)
        : compareMarks(sessions, job.unitOf(type), rows);
  }

  /** Without a history, only its record in the trash can differ from a row. */
  private static Map<RowRef, RowVerifier.Finding> compareMarks(
      MaintenanceSessions sessions, MaintainedUnit unit, List<RowRef> rows) {
    Map<SmartId, Long> recorded = new HashMap<>();
    unit.trash(sessions)
        .of(rows.stream().map(RowRef::id).toList())
        .forEach(one -> recorded.put(one.id(), one.mark()));
    Map<RowRef, RowVerifier.Finding> findings = new LinkedHashMap<>();
    unit.read(sessions, rows, RowLock.NONE)
        .forEach(
            (row, state) ->
                findings.put(
                    row,
                    state.mark() == recorded.getOrDefault(row.id(), 0L)
                        ? RowVerifier.Finding.MATCHES
                        : RowVerifier.Finding.DIFFERS));
    return findings;
  }

  private RowVerifier verifier(MaintenanceSessions sessions, SmartType type) {
    MaintainedUnit unit = job.unitOf(type);
    return new RowVerifier(unit.history(), sessions.of(unit.factory()));
  }

  private static HistorySearch search(MaintenanceSessions sessions, MaintainedUnit unit) {
    return unit.history().table(sessions.of(unit.factory())).search();
  }

  private static Map<RowRef, RowVerifier.Finding> problems(
      Map<RowRef, RowVerifier.Finding> findings) {
    Map<RowRef, RowVerifier.Finding> problems = new LinkedHashMap<>(findings);
    problems.values().removeIf(finding -> finding == RowVerifier.Finding.MATCHES);
    return problems;
  }
}
