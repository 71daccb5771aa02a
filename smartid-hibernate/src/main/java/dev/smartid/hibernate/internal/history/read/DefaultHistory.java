package dev.smartid.hibernate.internal.history.read;

import static dev.smartid.hibernate.internal.history.read.EntityStates.timeOf;
import static java.util.Objects.requireNonNull;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.hibernate.Change;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.FieldChange;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.OnConflict;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.TransactionSummary;
import dev.smartid.hibernate.UndoReport;
import dev.smartid.hibernate.VersionDetails;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.past.PastSession;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.history.store.PartsReader;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.model.Lookup;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.support.Pages;
import dev.smartid.hibernate.internal.transactions.WritePaths;
import jakarta.persistence.EntityManager;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;

/** The history as one session sees it. */
public final class DefaultHistory implements History {
  private final HistoryServices history;
  private final SmartModel model;
  private final Repairs repairs;
  private final SessionImplementor session;

  public DefaultHistory(HistoryServices history, Repairs repairs, SessionImplementor session) {
    this.history = history;
    this.model = history.model();
    this.repairs = repairs;
    this.session = session;
  }

  @Override
  public List<EntityVersion> versions(SmartId id) {
    return versions(id, Pages.ALL);
  }

  @Override
  public List<EntityVersion> versions(SmartId id, Paging paging) {
    requireNonNull(id, "id must not be null");
    requireNonNull(paging, "paging must not be null");
    return caughtUp().versions(id, paging).stream().map(StoredVersion::version).toList();
  }

  @Override
  public List<EntityVersion> find(VersionQuery query, Paging paging) {
    requireNonNull(query, "query must not be null");
    requireNonNull(paging, "paging must not be null");
    SessionImplementor reader = history.catchUp(session);
    List<StoredVersion> page = new VersionSelection(history, reader, query).page(paging);
    return new PartsReader(history, reader)
        .whole(page).stream().map(StoredVersion::version).toList();
  }

  @Override
  public Stream<EntityVersion> stream(VersionQuery query) {
    requireNonNull(query, "query must not be null");
    return new VersionSelection(history, history.catchUp(session), query)
        .stream().map(StoredVersion::version);
  }

  @Override
  public <T> List<VersionDetails<T>> details(Class<T> type, VersionQuery query, Paging paging) {
    requireNonNull(type, "type must not be null");
    requireNonNull(query, "query must not be null");
    requireNonNull(paging, "paging must not be null");
    VisibleHistory visible = caughtUp();
    return details(
        type,
        visible,
        new VersionSelection(history, visible.session(), query, type).page(paging),
        Lookup.QUERY);
  }

  @Override
  public <T> List<VersionDetails<T>> details(Class<T> type, SmartId id, Paging paging) {
    requireNonNull(type, "type must not be null");
    requireNonNull(id, "id must not be null");
    requireNonNull(paging, "paging must not be null");
    VisibleHistory visible = caughtUp();
    return rowOf(type, id)
        .map(row -> details(type, visible, visible.versions(row.id(), paging), Lookup.BY_ID))
        .orElse(List.of());
  }

  @Override
  public List<TransactionSummary> transactions(VersionQuery query, Paging paging) {
    requireNonNull(query, "query must not be null");
    requireNonNull(paging, "paging must not be null");
    return new TransactionListing(history, history.catchUp(session)).page(query, paging);
  }

  @Override
  public List<FieldChange> changes(SmartId id, String path) {
    return changes(id, path, 0);
  }

  @Override
  public List<FieldChange> changes(SmartId id, String path, long afterVersion) {
    requireNonNull(id, "id must not be null");
    requireNonNull(path, "path must not be null");
    return fieldsOf(id, afterVersion).map(fields -> fields.changes(path)).orElse(List.of());
  }

  @Override
  public Map<String, EntityVersion> blame(SmartId id) {
    return blame(id, 0);
  }

  @Override
  public Map<String, EntityVersion> blame(SmartId id, long afterVersion) {
    requireNonNull(id, "id must not be null");
    return fieldsOf(id, afterVersion).map(FieldHistory::blame).orElse(Map.of());
  }

  @Override
  public <T> Optional<T> at(Class<T> type, SmartId id, long number) {
    requireNonNull(type, "type must not be null");
    requireNonNull(id, "id must not be null");
    VisibleHistory visible = caughtUp();
    return rowOf(type, id)
        .flatMap(
            row -> {
              Optional<StoredVersion> found = visible.version(row, number);
              if (found.isEmpty()) {
                checkKept(visible, row, number);
              }
              return found.flatMap(
                  stored -> copy(visible, type, row, stored, timeOf(stored.version())));
            });
  }

  @Override
  public <T> Optional<T> asOf(Class<T> type, SmartId id, Instant time) {
    requireNonNull(type, "type must not be null");
    requireNonNull(id, "id must not be null");
    requireNonNull(time, "time must not be null");
    VisibleHistory visible = caughtUp();
    return rowOf(type, id)
        .flatMap(
            row -> {
              Optional<StoredVersion> found = visible.asOf(row, time);
              if (found.isEmpty() && !visible.hidesAt(row, time)) {
                checkCovered(visible, row, time);
              }
              return found
                  .filter(stored -> stored.status() == EntityVersion.Status.LIVE)
                  .flatMap(stored -> copy(visible, type, row, stored, time));
            });
  }

  @Override
  public EntityManager open(Instant time) {
    requireNonNull(time, "time must not be null");
    session.checkOpen();
    return PastSession.open(history, session, time);
  }

  @Override
  public List<Change> diff(SmartId id, long from, long to) {
    requireNonNull(id, "id must not be null");
    VisibleHistory visible = caughtUp();
    RowRef row =
        model.rowOf(id).map(DefaultHistory::withHistory).orElseThrow(() -> noVersion(id, from));
    Optional<StoredVersion> start = from == 0 ? Optional.empty() : visible.version(row, from);
    boolean fromNothing = from == 0 || (to == from + 1 && visible.followsHidden(row, to));
    Documents.Document before =
        start
            .map(stored -> history.documents().of(history.readerOf(row.type()), stored.version()))
            .orElseGet(() -> document(visible, row, fromNothing ? to : from));
    Documents.Document after = fromNothing || to == 0 ? before : document(visible, row, to);
    return new Differ(session)
        .between(fromNothing ? before.emptied() : before, to == 0 ? after.emptied() : after);
  }

  @Override
  public <T> T revert(Class<T> type, SmartId id, long number) {
    requireNonNull(type, "type must not be null");
    requireNonNull(id, "id must not be null");
    WritePaths.beforeWrite(session, "Reverting", id);
    history.catchUpToWrite(session);
    RowRef row = rowOf(type, id).orElseThrow(() -> Refusals.unknown(type, id));
    RowState state =
        new VisibleRows(history, session).lock(row).orElseThrow(() -> Refusals.unknown(type, id));
    if (state.isTrashed()) {
      throw new TrashedException(row.id());
    }
    VisibleHistory visible = new VisibleHistory(history, session);
    EntityVersion version = version(visible, row, number);
    Documents.Document target = history.documents().of(history.readerOf(row.type()), version);
    return repairs.revert(type, row, target, timeOf(version));
  }

  @Override
  public <T> T revertAll(Class<T> type, SmartId id, Instant time) {
    requireNonNull(type, "type must not be null");
    requireNonNull(id, "id must not be null");
    requireNonNull(time, "time must not be null");
    WritePaths.beforeWrite(session, "Reverting", id);
    history.catchUpToWrite(session);
    return repairs.revertAll(
        type, rowOf(type, id).orElseThrow(() -> Refusals.unknown(type, id)), time);
  }

  @Override
  public UndoReport undo(VersionQuery query, OnConflict onConflict) {
    requireNonNull(query, "query must not be null");
    requireNonNull(onConflict, "onConflict must not be null");
    return repairs.undo(query, onConflict);
  }

  @Override
  public UndoReport previewUndo(VersionQuery query, OnConflict onConflict) {
    requireNonNull(query, "query must not be null");
    requireNonNull(onConflict, "onConflict must not be null");
    return repairs.previewUndo(query, onConflict);
  }

  private <T> List<VersionDetails<T>> details(
      Class<T> type, VisibleHistory visible, List<StoredVersion> page, Lookup lookup) {
    VersionSteps reader = new VersionSteps(history, visible.session(), lookup);
    List<VersionStep> steps = reader.whole(reader.of(page));
    List<@Nullable Object> entities =
        entitiesOf(visible, steps.stream().map(VersionStep::version).toList());
    List<VersionDetails<T>> details = new ArrayList<>();
    for (int i = 0; i < steps.size(); i++) {
      VersionStep step = steps.get(i);
      Object entity = entities.get(i);
      if (entity != null && type.isInstance(entity)) {
        details.add(
            new DefaultVersionDetails<>(
                step.version().version(),
                type.cast(entity),
                step.pruned() ? null : reader.diff(step)));
      }
    }
    return List.copyOf(details);
  }

  /** The historical entity of each of some whole versions, whose types are mapped. */
  private List<@Nullable Object> entitiesOf(VisibleHistory visible, List<StoredVersion> versions) {
    List<Optional<HistoricalEntities.Start>> starts =
        versions.stream()
            .map(
                stored ->
                    model
                        .rowOf(stored.id())
                        .map(
                            row ->
                                new HistoricalEntities.Start(
                                    row, stored, timeOf(stored.version()))))
            .toList();
    Iterator<Object> built =
        HistoricalEntities.of(history, visible, starts.stream().flatMap(Optional::stream).toList())
            .iterator();
    List<@Nullable Object> entities = new ArrayList<>();
    starts.forEach(start -> entities.add(start.isPresent() ? built.next() : null));
    return entities;
  }

  /** Empty for an id that names no entity, and has no versions either. */
  private Optional<FieldHistory> fieldsOf(SmartId id, long afterVersion) {
    VisibleHistory visible = caughtUp();
    Optional<RowRef> row = rowOf(Object.class, id);
    if (row.isEmpty() && !visible.versions(id, Paging.oldest(1)).isEmpty()) {
      throw new HistoryUnavailableException(
          id,
          "No entity of this persistence unit can have the id %s, so its fields are not known. History.versions lists its versions as JSON."
              .formatted(id));
    }
    return row.map(found -> new FieldHistory(history, visible.session(), found, afterVersion));
  }

  /** Refuses a time before an entity's first version, unless that version is its creation. */
  private void checkCovered(VisibleHistory visible, RowRef row, Instant time) {
    Optional<StoredVersion> first = visible.oldest(row);
    if (first.isEmpty() && visible.current(List.of(row)).containsKey(row)) {
      throw new HistoryUnavailableException(
          row.id(),
          "%s has no history yet. It gets one when it next changes, or from SmartMaintenance.baseline()."
              .formatted(row));
    }
    if (first.isPresent() && first.get().number() > 1) {
      throw new HistoryUnavailableException(
          row.id(),
          "The history of %s before %s has been pruned, so its state at %s is not known."
              .formatted(row, first.get().version().at(), time));
    }
    if (first.isPresent() && first.get().version().kind() != EntityVersion.Kind.CREATED) {
      throw new HistoryUnavailableException(
          row.id(),
          "The history of %s begins at %s, and the row is older, so its state at %s is not known."
              .formatted(row, first.get().version().at(), time));
    }
  }

  private Documents.Document document(VisibleHistory visible, RowRef row, long number) {
    return history.documents().of(history.readerOf(row.type()), version(visible, row, number));
  }

  private EntityVersion version(VisibleHistory visible, RowRef row, long number) {
    Optional<StoredVersion> found = visible.version(row, number);
    if (found.isEmpty()) {
      checkKept(visible, row, number);
      throw noVersion(row.id(), number);
    }
    return found.get().version();
  }

  /** Refuses a version number that has been pruned. */
  private void checkKept(VisibleHistory visible, RowRef row, long number) {
    if (number > 0 && visible.oldest(row).filter(first -> first.number() > number).isPresent()) {
      throw new HistoryUnavailableException(
          row.id(),
          "Version %d of %s has been pruned. History.versions lists those that are kept."
              .formatted(number, row));
    }
  }

  /** The history for one call, after writing the versions of the session's pending changes. */
  private VisibleHistory caughtUp() {
    return new VisibleHistory(history, history.catchUp(session));
  }

  private Optional<RowRef> rowOf(Class<?> type, SmartId id) {
    return model
        .rowOf(id)
        .filter(
            row -> {
              Class<?> root = row.type().persister().getMappedClass();
              return type.isAssignableFrom(root)
                  || root.isAssignableFrom(type)
                  || type.isInterface();
            })
        .map(DefaultHistory::withHistory);
  }

  private static RowRef withHistory(RowRef row) {
    if (!row.type().declaration().hasHistory()) {
      throw new HistoryUnavailableException(
          row.id(),
          "%s keeps no history, as its class has Keep.TRASH. Use Keep.ALL to record its changes, and to read any earlier versions."
              .formatted(row));
    }
    return row;
  }

  private <T> Optional<T> copy(
      VisibleHistory visible, Class<T> type, RowRef row, StoredVersion stored, Instant time) {
    Object copy =
        HistoricalEntities.of(
                history, visible, List.of(new HistoricalEntities.Start(row, stored, time)))
            .get(0);
    return Optional.of(copy).filter(type::isInstance).map(type::cast);
  }

  private static HistoryUnavailableException noVersion(SmartId id, long number) {
    return new HistoryUnavailableException(
        id,
        "%s has no version %d. History.versions lists those that it has.".formatted(id, number));
  }
}
