package dev.smartid.hibernate.internal.history.write;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.document.SplitDocument;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.capture.CaptureQueue;
import dev.smartid.hibernate.internal.history.capture.QueuedEntity;
import dev.smartid.hibernate.internal.history.capture.QueuedEntity.State;
import dev.smartid.hibernate.internal.history.store.PartsReader;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.VersionAction;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.model.domain.NavigableRole;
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
    this.sample = sample;
    this.now = isTenants(timeline.now()) ? timeline.now() : null;
    this.withAnotherTenant = now == null && timeline.now() != null;
    for (State state : timeline.states()) {
      states.add(
          state.row() == null || isTenants(state.row())
              ? state
              : new State(null, true, state.cause(), true));
    }
  }

  /** The histories of some entities, each with its true last version. */
  static List<DueVersions> of(
      HistoryServices history,
      SharedSessionContractImplementor session,
      LockedRows locked,
      List<QueuedEntity> entities,
      Map<RowRef, QueuedEntity.Timeline> timelines) {
    Map<String, List<DueVersions>> byTenant = new LinkedHashMap<>();
    for (QueuedEntity entity : entities) {
      QueuedEntity.Timeline timeline = requireNonNull(timelines.get(entity.row()));
      Map<String, RowReader.Row> samples = new LinkedHashMap<>();
      timeline.states().stream()
          .map(State::row)
          .filter(Objects::nonNull)
          .forEach(row -> samples.putIfAbsent(row.tenant(), row));
      samples.forEach(
          (tenant, sample) ->
              byTenant
                  .computeIfAbsent(tenant, absent -> new ArrayList<>())
                  .add(new DueVersions(history, session, entity, timeline, sample)));
    }
    byTenant.forEach(
        (tenant, all) -> {
          Map<SmartId, StoredVersion> last =
              locked.lastVersionsOf(tenant, all.stream().map(each -> each.sample).toList());
          all.forEach(each -> each.begin(last.get(each.row().id())));
          all.forEach(DueVersions::reportSkipped);
        });
    return byTenant.values().stream().flatMap(List::stream).toList();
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
    return first.row() == null || isRecorded(first) || (hasRow(last) && mayLackParts())
        ? null
        : first.row();
  }

  /** The state for the version of its delete. It must have a last version. */
  RowReader.Row asLastRecorded() {
    return new RowReader.Row(
        row(), sample.schema(), tenant(), 0, 0, requireNonNull(last).json(), Map.of());
  }

  /** The next version of another transaction than the running one. Null if none is left. */
  @Nullable Due next() {
    while (position < states.size()) {
      State state = states.get(position++);
      CaptureQueue.Entry cause = states.get(Math.max(1, position - 1)).cause();
      if (requireNonNull(cause).own()) {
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

  private @Nullable Due dueFor(State state, CaptureQueue.Entry cause) {
    RowReader.Row row = state.row();
    if (state.cause() == null) {
      return row == null || baseline() == null ? null : new Due(row, VersionAction.FOUND, cause);
    }
    if (row == null) {
      return state.deleted() && hasRow(last)
          ? new Due(asLastRecorded(), VersionAction.DELETED, cause)
          : null;
    }
    if (absent) {
      return new Due(row, VersionAction.CREATED, cause);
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

  /**
   * Skips the states that the history has already passed, as a writer that could not see their
   * entries has gone ahead of them.
   */
  private void begin(@Nullable StoredVersion version) {
    last = version;
    if (version == null) {
      return;
    }
    restoreEmptied(version);
    if (isRecorded(states.get(0))) {
      return;
    }
    if (isRecorded(new State(now, true, null, false))) {
      position = states.size();
      return;
    }
    for (int i = states.size() - 1; i > 0 && position == 0; i--) {
      if (isRecorded(states.get(i))) {
        position = i + 1;
        absent = states.get(i).row() == null;
      }
    }
  }

  private void reportSkipped() {
    if (position > 0 && !entity.entries(false).isEmpty()) {
      LOG.log(
          System.Logger.Level.WARNING,
          "Outside changes to %s get no versions, as the history already has a later state. Check SmartMaintenance.missingDdl()."
              .formatted(row()));
    }
  }

  /**
   * Before a delete, a collection that may have been emptied unseen was as recorded. A foreign key
   * may have done that, or its rows named their owner by a column that has gone with it.
   */
  private void restoreEmptied(StoredVersion version) {
    int delete = firstDelete();
    List<FieldMapping.Many> unseen =
        sample.schema().collections().stream()
            .filter(many -> !seesCascades() || many.key().lookup() != null)
            .toList();
    if (delete < 0 || !hasRow(version) || unseen.isEmpty()) {
      return;
    }
    Map<String, String> recorded =
        new PartsReader(history, session)
            .read(version, path -> true)
            .map(whole -> SplitDocument.fieldsOf(whole.join()))
            .orElse(Map.of());
    Set<NavigableRole> written = entity.writtenCollections();
    Map<String, String> texts = new HashMap<>();
    for (FieldMapping.Many many : unseen) {
      if (!written.contains(many.role()) && recorded.containsKey(many.path())) {
        texts.put(many.path(), recorded.get(many.path()));
      }
    }
    for (int i = 0; i < delete; i++) {
      states.set(i, states.get(i).map(row -> withFields(row, texts)));
    }
  }

  private RowReader.Row withFields(RowReader.Row row, Map<String, String> texts) {
    SplitDocument split =
        history.readerOf(row().type()).split(new SplitDocument(row.whole(), texts).join());
    return new RowReader.Row(
        row(), row.schema(), tenant(), row.mark(), 0, split.state(), split.texts());
  }

  /** Whether the first state may differ from the last version only for what no trigger has kept. */
  private boolean mayLackParts() {
    return !entity.isComplete()
        || (!seesCascades() && firstDelete() == 1 && !history.readerOf(row().type()).isOneTable());
  }

  private int firstDelete() {
    return states.stream().map(State::deleted).toList().indexOf(true);
  }

  private boolean seesCascades() {
    return history.model().database().capture().seesCascades();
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
