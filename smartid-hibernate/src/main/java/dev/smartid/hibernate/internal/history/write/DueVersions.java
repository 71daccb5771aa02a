package dev.smartid.hibernate.internal.history.write;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.capture.CaptureQueue;
import dev.smartid.hibernate.internal.history.capture.QueuedEntity;
import dev.smartid.hibernate.internal.history.capture.QueuedEntity.State;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.history.store.PartsReader;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.VersionAction;
import dev.smartid.hibernate.internal.model.RowRef;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of the states that the queue tells of become versions, for one entity and tenant.
 * An entity that moves to another tenant is deleted for the one, and created for the other.
 */
final class DueVersions {
  private static final System.Logger LOG = System.getLogger(DueVersions.class.getName());

  private final HistoryServices history;
  private final SharedSessionContractImplementor session;
  private final QueuedEntity entity;
  private final QueuedEntity.Timeline timeline;
  private final List<State> states = new ArrayList<>();
  private final RowReader.@Nullable Row now;
  private final boolean withAnotherTenant;

  /** The entity in any of its states, for its class and tenant. */
  private final RowReader.Row sample;

  private @Nullable StoredVersion last;
  private int position;

  /** Whether the entity did not exist in the last state that has been passed. */
  private boolean absent;

  /**
   * A version that is due.
   *
   * @param cause an entry of the transaction that it belongs to
   */
  record Due(RowReader.Row row, VersionAction action, CaptureQueue.Entry cause) {
    /** For the versions of one entity, whatever their tenants. A move first ends the entity. */
    static final Comparator<Due> ORDER =
        Comparator.comparingLong((Due due) -> due.cause.id())
            .thenComparing(due -> due.action != VersionAction.FOUND)
            .thenComparing(due -> due.action != VersionAction.DELETED);
  }

  private DueVersions(
      HistoryServices history,
      SharedSessionContractImplementor session,
      QueuedEntity entity,
      QueuedEntity.Timeline timeline,
      RowReader.Row sample) {
    this.history = history;
    this.session = session;
    this.entity = entity;
    this.timeline = timeline;
    this.sample = sample;
    this.now = isTenants(timeline.now()) ? timeline.now() : null;
    this.withAnotherTenant = now == null && timeline.now() != null;
  }

  /** The histories of some entities, each with its true last version. */
  static List<DueVersions> of(
      HistoryServices history,
      SharedSessionContractImplementor session,
      LockedRows locked,
      List<QueuedEntity> entities,
      Map<RowRef, QueuedEntity.Timeline> timelines) {
    Map<String, List<DueVersions>> byTenant = new LinkedHashMap<>();
    Map<QueuedEntity, DueVersions> ofFirstTenant = new HashMap<>();
    for (QueuedEntity entity : entities) {
      QueuedEntity.Timeline timeline = requireNonNull(timelines.get(entity.row()));
      for (RowReader.Row sample : timeline.samples()) {
        DueVersions each = new DueVersions(history, session, entity, timeline, sample);
        byTenant.computeIfAbsent(sample.tenant(), absent -> new ArrayList<>()).add(each);
        ofFirstTenant.putIfAbsent(entity, each);
      }
    }
    byTenant.forEach(
        (tenant, all) -> {
          Map<SmartId, StoredVersion> last =
              locked.lastVersionsOf(tenant, all.stream().map(each -> each.sample).toList());
          all.forEach(each -> each.last = last.get(each.row().id()));
        });
    List<DueVersions> all = byTenant.values().stream().flatMap(List::stream).toList();
    for (DueVersions each : all) {
      each.begin(requireNonNull(ofFirstTenant.get(each.entity)));
      each.reportSkipped();
    }
    return all;
  }

  RowRef row() {
    return sample.ref();
  }

  String tenant() {
    return sample.tenant();
  }

  @Nullable StoredVersion last() {
    return last;
  }

  /** Whether the entity exists now, but not for this tenant. */
  boolean isWithAnotherTenant() {
    return withAnotherTenant;
  }

  /** Whether the entity existed before its first queued write. */
  boolean existed() {
    return states.get(0).row() != null || !states.get(0).readable();
  }

  /** The state before the first queued write, if that needs a version of its own. */
  RowReader.@Nullable Row baseline() {
    State first = states.get(0);
    return first.row() == null || isRecorded(first) ? null : first.row();
  }

  /** The state for the version of its delete. It must have a last version. */
  RowReader.Row asLastRecorded() {
    return new RowReader.Row(
        row(), sample.schema(), tenant(), 0, 0, requireNonNull(last).json(), Map.of());
  }

  /** The next version of another transaction than the running one. Null if none is left. */
  @Nullable Due next() {
    while (position < states.size()) {
      CaptureQueue.Entry cause = causeAt(position);
      State state = states.get(position++);
      if (cause.own()) {
        position = states.size();
      } else if (!state.readable()) {
        LOG.log(
            System.Logger.Level.WARNING,
            "Outside SQL has left %s in a state that its mapping cannot load, which gets no version."
                .formatted(row()));
      } else {
        Due due = dueFor(state.whole(), cause);
        absent = state.row() == null;
        if (due != null) {
          return due;
        }
      }
    }
    return null;
  }

  void appended(StoredVersion version) {
    last = version;
  }

  /** A state that no trigger saw goes with the next transaction, or else with the last. */
  private CaptureQueue.Entry causeAt(int index) {
    int own = index;
    while (own < states.size() && states.get(own).cause() == null) {
      own++;
    }
    return requireNonNull((own < states.size() ? states.get(own) : lastWritten()).cause());
  }

  private State lastWritten() {
    State end = states.get(states.size() - 1);
    return end.cause() != null ? end : states.get(states.size() - 2);
  }

  private @Nullable Due dueFor(State state, CaptureQueue.Entry cause) {
    RowReader.Row row = state.row();
    if (state.cause() == null) {
      return row == null || isRecorded(state) ? null : new Due(row, VersionAction.FOUND, cause);
    }
    if (row == null) {
      return state.deleted() && hasRow(last)
          ? new Due(asLastRecorded(), VersionAction.DELETED, cause)
          : null;
    }
    if (absent) {
      // The same row may have been loaded again, after a truncate that no trigger saw.
      return hasRow(last) && isRecorded(state) ? null : new Due(row, VersionAction.CREATED, cause);
    }
    if (!hasRow(last)) {
      return new Due(row, VersionAction.FOUND, cause);
    }
    if (isRecorded(state)) {
      return null;
    }
    VersionAction move = row.mark() == 0 ? VersionAction.RESTORED : VersionAction.TRASHED;
    return new Due(
        row, row.mark() == requireNonNull(last).mark() ? VersionAction.EDITED : move, cause);
  }

  /** Takes the history of the tenant that had the entity first, from which the writes go on. */
  private void begin(DueVersions origin) {
    StoredVersion version = last;
    Function<Documents.Document, List<State>> after = timeline.statesAfter();
    List<State> all = after == null ? null : origin.lastDocument().map(after).orElse(null);
    if (after != null && all == null && timeline.states().stream().anyMatch(State::deleted)) {
      LOG.log(
          System.Logger.Level.WARNING,
          "SQL has deleted %s, which had no version. Its baseline lacks what no trigger has kept, such as the rows of a cascade. Call SmartMaintenance.baseline() to give all entities a version."
              .formatted(row()));
    }
    for (State state : all != null ? all : timeline.states()) {
      states.add(
          state.row() == null || isTenants(state.row())
              ? state
              : new State(null, true, state.cause(), true));
    }
    if (version != null && !isRecorded(states.get(0))) {
      skipPassed(version.transaction().at());
    }
  }

  private Optional<Documents.Document> lastDocument() {
    try {
      return Optional.ofNullable(last)
          .filter(DueVersions::hasRow)
          .flatMap(
              version ->
                  new PartsReader(history, session)
                      .read(version, path -> true)
                      .map(whole -> version.withJson(whole.join()).version()))
          .map(version -> history.documents().of(history.readerOf(row().type()), version));
    } catch (SmartIdException ofADroppedClass) {
      return Optional.empty();
    }
  }

  /**
   * Skips the states that the history has already passed, as a writer that could not see their
   * entries has gone ahead of them. Equal values do not show that: a write may as well have taken a
   * row back to its last version, from a state that no trigger saw.
   *
   * @param recorded the time of the last version
   */
  private void skipPassed(Instant recorded) {
    State end = lastWritten();
    if (isRecorded(new State(now, true, null, false))
        && (isBefore(states.size() - 1, recorded) || (end.readable() && !isRecorded(end)))) {
      position = states.size();
    }
    for (int i = states.size() - 1; i > 0 && position == 0; i--) {
      if (isBefore(i, recorded) && isRecorded(states.get(i))) {
        position = i + 1;
        absent = states.get(i).row() == null;
      }
    }
  }

  /** A state that no trigger saw counts as of the write before it. */
  private boolean isBefore(int index, Instant time) {
    CaptureQueue.Entry cause = states.get(index).cause();
    return cause != null ? cause.at().isBefore(time) : index > 0 && isBefore(index - 1, time);
  }

  private void reportSkipped() {
    if (position > 0 && !entity.entries(false).isEmpty()) {
      LOG.log(
          System.Logger.Level.WARNING,
          "Outside changes to %s get no versions, as the history already has a later state. Check SmartMaintenance.missingDdl()."
              .formatted(row()));
    }
  }

  private boolean isRecorded(State state) {
    if (state.row() == null) {
      return state.readable() && !hasRow(last);
    }
    return last != null && history.matches(session, last, requireNonNull(state.whole().row()));
  }

  private boolean isTenants(RowReader.@Nullable Row row) {
    return row != null && row.tenant().equals(sample.tenant());
  }

  /** Whether a version says that the entity has a row, trashed or not. */
  private static boolean hasRow(@Nullable StoredVersion version) {
    return version != null && version.action() != VersionAction.DELETED;
  }
}
