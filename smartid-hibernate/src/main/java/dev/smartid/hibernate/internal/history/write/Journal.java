package dev.smartid.hibernate.internal.history.write;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.Tenants;
import dev.smartid.hibernate.internal.orm.Attributes;
import dev.smartid.hibernate.internal.orm.CommitDetector;
import dev.smartid.hibernate.internal.transactions.TransactionLocal;
import dev.smartid.hibernate.internal.transactions.WritePaths;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * The rows that one transaction has changed and that still need their version.
 *
 * <p>A row enters before its first change, through {@link Baselines}. Versions are written before
 * the commit, and sooner if the application reads history or the journal grows long. A row that is
 * changed again after that has its version rewritten.
 */
public final class Journal implements TransactionLocal.Value, DeleteEffects {
  /** With this many rows in the journal, their versions are written at the next chance. */
  private static final int LIMIT = 10_000;

  private final HistoryServices history;
  private final SharedSessionContractImplementor session;
  private final Set<RowRef> announced = new LinkedHashSet<>();
  private final Set<RowRef> announcedDeletes = new LinkedHashSet<>();

  /** The rows that the running flush is taking apart for their delete. */
  private final Set<PendingChange> dying = new HashSet<>();

  /** The rows that a delete has yet to change. */
  private final Set<PendingChange> losing = new HashSet<>();

  private Map<RowRef, PendingChange> pending = new LinkedHashMap<>();
  private boolean collectionsClaimed;
  private boolean checkedInFlush;
  private boolean completing;
  private boolean withinDelete;
  private Writers writers;

  /** What writes the versions of one transaction. */
  private final class Writers {
    final TrashRecorder trash = history.newTrashRecorder(session);
    final TransactionMetadata metadata = new TransactionMetadata(history, session, trash);
    final PendingEvents events =
        TransactionLocal.shared(
            session,
            PendingEvents.class,
            List.of(history, Tenants.databaseOf(session)),
            () -> new PendingEvents(history.callbacks()));
    final EarlyVersions early = new EarlyVersions(new RollbackMarker(history, session));
    final LargeCollections large = new LargeCollections(history, session);
    final LockedRows locked = new LockedRows(history, session, large);
    final VersionAppender appender =
        new VersionAppender(history, session, metadata, events, trash, large);
    final JournalCapture captured =
        new JournalCapture(
            history, session, locked, appender, large, Journal.this::pendingChangeOf);
    final Baselines baselines = new Baselines(history, session, locked, appender, captured);

    final FastRoute fast = new FastRoute(history, session, metadata, appender);
    final RouteLogger log = new RouteLogger(fast);
    final VersionWriter general =
        new VersionWriter(history, session, locked, appender, events, large);
    final UnversionedRows unversioned = new UnversionedRows(locked, metadata, events, trash);
  }

  public Journal(HistoryServices history, SharedSessionContractImplementor session) {
    this.history = history;
    this.session = session;
    this.writers = new Writers();
  }

  public void actor(String name) {
    writers.metadata.actor(name);
  }

  public void reason(String text) {
    writers.metadata.reason(text);
  }

  /** Attaches a value to the transaction. The name may be one that the library reserves. */
  public void attribute(String name, String value) {
    writers.metadata.attribute(name, value);
  }

  /** What is attached to the transaction. It is not stored until the commit. */
  public Set<Map.Entry<String, String>> attributes() {
    return writers.metadata.attributes();
  }

  /** What the transaction enters into the change feed, besides its versions. */
  public FeedEntries feed() {
    return writers.metadata.feed();
  }

  /**
   * Whether the transaction has flushed no change, and has been given no actor, reason or
   * attribute.
   */
  public boolean isBlank() {
    return pending.isEmpty() && writers.metadata.isBlank();
  }

  /** What the transaction's versions bear so far, if it has any. */
  public @Nullable TransactionInfo transaction() {
    return writers.metadata.used();
  }

  /** A row has been inserted, with the state of an entity or by a bulk statement. */
  public void inserted(RowRef row, @Nullable Object @Nullable [] state, boolean freshId) {
    boolean first = pending.isEmpty();
    PendingChange change = changeOf(row);
    change.created = true;
    change.deleted = false;
    change.lastState = null;
    dying.remove(change);
    change.freshId = freshId;
    change.insertedState = first ? state : null;
  }

  /** The insert of a row that was not {@linkplain #isPending pending} has written nothing. */
  public void notInserted(RowRef row) {
    pending.remove(row);
  }

  /** Whether a row has changes that still need their version. */
  public boolean isPending(RowRef row) {
    return pending.containsKey(row);
  }

  /** An entity is about to be inserted, perhaps with the join column of a one-way collection. */
  public void inserting(EntityPersister entity, @Nullable Object[] state) {
    history
        .collectionRows()
        .backrefsOf(entity)
        .forEach(
            (position, ownerType) -> {
              Object identifier = state[position];
              if (identifier != null && Attributes.isOwnerId(identifier)) {
                changingUnlessPending(ownerType.rowOf(identifier));
                writingCollections(ownerType.rowOf(identifier));
              }
            });
  }

  /**
   * Entities, smart or plain, are about to be updated. That may move them into or out of the {@code
   * SQLRestriction} of a collection, and so change its owner.
   */
  public void updatingMembers(EntityPersister entity, List<Object> keys) {
    if (history.collectionRows().areUpdatedBy(entity)) {
      movingMembers(entity, keys);
    }
  }

  void updatingMembers(Collection<RowRef> rows) {
    RowRef.keysByType(rows).forEach((type, keys) -> updatingMembers(type.persister(), keys));
  }

  /** A plain entity is about to be inserted or updated, perhaps in the table of a collection. */
  public void writingElement(
      EntityPersister entity, @Nullable Object id, @Nullable Object[] state) {
    if (history.collectionRows().areInsertedBy(entity)) {
      changingCollections(history.collectionRows().ownersIn(session, entity, id, state));
    }
  }

  /** Entities may be about to leave the collections that have a join column in their rows. */
  public void movingMembers(EntityPersister entity, List<Object> keys) {
    changingCollections(history.collectionRows().ownersOf(session, entity, keys));
  }

  /** This flush will update a row. It is locked together with the others. */
  public void announce(RowRef row) {
    announced.add(row);
  }

  /** This flush will really delete a row, after it has emptied its collections. */
  public void announceDelete(RowRef row) {
    announcedDeletes.add(row);
  }

  /** A row that the transaction has changed is read now, as its version is to hold that state. */
  @Override
  public void deleting(Collection<RowRef> rows) {
    recoverFromRollback();
    List<RowRef> changed =
        rows.stream().filter(row -> pending.containsKey(row) && dying.add(changeOf(row))).toList();
    changingWhole(rows.stream().filter(row -> !pending.containsKey(row)).toList());
    changed.forEach(this::writingCollections);
    writers.locked.forEachChunk(
        changed,
        chunk -> {
          for (LockedRows.Found found : writers.locked.lockAndRead(chunk)) {
            changeOf(found.asked()).lastState = found.row();
            changeOf(found.asked()).tenant = found.row().tenant();
          }
        });
    for (RowRef row : rows) {
      PendingChange change = changeOf(row);
      change.deleted = true;
      change.insertedState = null;
      dying.add(change);
    }
  }

  @Override
  public void losingReferences(Collection<RowRef> rows) {
    changingCollections(rows);
    for (RowRef row : rows) {
      PendingChange change = changeOf(row);
      change.insertedState = null;
      losing.add(change);
    }
  }

  /** Runs statements that go ahead of a delete, whose own rows must wait for their versions. */
  public void aheadOfDelete(Runnable statements) {
    boolean outer = withinDelete;
    withinDelete = true;
    try {
      statements.run();
    } finally {
      withinDelete = outer;
    }
  }

  /**
   * A live entity's row is about to be updated.
   *
   * @param dirty the attributes that have changed, or null if any may have
   * @return the row's {@code smartid_version}, if the journal has read it
   */
  public @Nullable Long updating(RowRef row, EntityPersister entity, int @Nullable [] dirty) {
    if (!announced.isEmpty()) {
      List<RowRef> rows = List.copyOf(announced);
      announced.clear();
      changing(rows);
    }
    changingUnlessPending(row);
    PendingChange change = edited(row);
    change.comparesFields |= history.isUnversioned(entity, dirty);
    return change.counter;
  }

  /**
   * Runs the insert of a row that the journal has heard of. If the commit waits for nothing else,
   * the row's version goes with it.
   *
   * @return whether the row has been inserted
   */
  public boolean sendInsert(Sql insert) {
    FastRoute.Result result = isCommitting() ? insertFast(insert) : null;
    return (result != null && result.sent()) ? result.written() : Jdbc.update(session, insert) > 0;
  }

  /**
   * Whether {@link #sendUpdate} can take a live row, whose update is all that its flush has to do.
   *
   * @param dirty the attributes that have changed, or null if any may have
   */
  public boolean mayUpdateFast(
      RowRef row, @Nullable Object @Nullable [] loaded, int @Nullable [] dirty) {
    if (!pending.isEmpty()) {
      return false;
    }
    String obstacle =
        isCommitting()
            ? writers.fast.obstacleToUpdate(row, loaded, dirty)
            : "it was flushed before the commit";
    writers.log.noteObstacle(obstacle);
    return obstacle == null;
  }

  /**
   * Runs an update on the fast route; see {@link FastRoute#update}.
   *
   * @return whether the row has been written. If not, the caller starts over on the general route.
   */
  public boolean sendUpdate(
      Sql update,
      RowRef row,
      @Nullable Object[] loaded,
      @Nullable Object[] state,
      long mark,
      @Nullable SmartId root) {
    FastRoute.Result result = writers.fast.update(update, row, loaded, state, mark, root);
    note(row, result);
    if (result.before() != null && result.obstacle() != null) {
      writers.baselines.claimUpdated(result.before(), pending);
      PendingChange change = edited(row);
      change.trashedWith = root;
      if (change.previous != HiddenColumns.versionNumberIn(result.before().counter())) {
        history.predictors().noteWrongNumber(row);
      }
    }
    return result.written();
  }

  /**
   * The {@code smartid_version} for the update of a locked row to set, so that its next write can
   * take the fast route. Null if it is to stay as it is.
   */
  public @Nullable Long counterAfterUpdate(RowRef row) {
    PendingChange change = pending.get(row);
    return change == null || change.counter == null || writers.fast.obstacleTo(row.type()) != null
        ? null
        : HiddenColumns.withVersionNumber(change.counter, change.previous + 1);
  }

  /** Whether triggers queue every update that leaves {@code smartid_version} as it is. */
  public boolean isCaptured() {
    return history.capture().isEnabled();
  }

  public Database database() {
    return history.model().database();
  }

  /** These rows are about to change, live or trashed. This locks them. */
  public void changing(Collection<RowRef> rows) {
    if (!announcedDeletes.isEmpty()) {
      List<RowRef> doomed = List.copyOf(announcedDeletes);
      announcedDeletes.clear();
      deleting(doomed);
    }
    if (!rows.isEmpty()) {
      recoverFromRollback();
      List<RowRef> entering =
          rows.stream().distinct().filter(row -> !pending.containsKey(row)).toList();
      claimInto(pending, entering);
      updatingMembers(entering);
    }
  }

  /**
   * Like {@link #changing}, for maintenance: it also compares and reads their large collections.
   */
  public void changingWhole(Collection<RowRef> rows) {
    rows.forEach(writers.large::readAll);
    changing(rows);
  }

  /**
   * Like {@link #changing}, for owners whose collections are about to change without their flush.
   */
  void changingCollections(Collection<RowRef> owners) {
    changing(owners);
    owners.forEach(this::writingCollections);
  }

  /**
   * A collection of a row in the journal is about to be written.
   *
   * @param ownerId the row's identifier, if Hibernate writes it from the owner's own collection
   */
  void writingCollection(RowRef owner, FieldMapping.Many collection, @Nullable Object ownerId) {
    PendingChange change = changeOf(owner);
    RowRef stored = Objects.requireNonNullElse(change.stored, owner);
    writers.large.beforeWrite(
        stored, change, collection, ownerId, writers.locked.optionalLock(List.of(stored)));
  }

  private void writingCollections(RowRef owner) {
    history
        .readerOf(owner.type())
        .collections()
        .forEach(collection -> writingCollection(owner, collection, null));
  }

  /** Records the baselines of rows that the transaction will not change. */
  void recordBaselines(List<RowRef> rows) {
    recoverFromRollback();
    writers.unversioned.recordAsFound(rows.stream().filter(row -> !hasHistory(row)).toList());
    rows.forEach(writers.large::readAll);
    claimInto(new HashMap<>(), rows);
  }

  /** A row has been trashed by the removal of the given entity. */
  public void trashed(RowRef row, SmartId root) {
    PendingChange change = changeOf(row);
    change.trashedWith = root;
    change.insertedState = null;
  }

  /** A row has been taken out of the trash. */
  public void restored(RowRef row) {
    changeOf(row).foundLive = true;
  }

  /** A trashed row has been given a new state. */
  public void replaced(RowRef row) {
    writers.events.replaced(row.id());
  }

  /** Hibernate has looked for changes, but will not flush them now. */
  public void flushSkipped() {
    announcedDeletes.clear();
    announced.clear();
  }

  /** A flush or a statement is over, whether it wrote or not. It may have run inside another. */
  public void flushed(boolean writeNow) {
    boolean holdsLastStates = false;
    if (!withinDelete && !isFlushing()) {
      // Only the journal has those states, and it would lose them in a rollback to a savepoint.
      holdsLastStates = dying.stream().anyMatch(change -> change.lastState != null);
      dying.clear();
      losing.clear();
      announcedDeletes.clear();
      announced.clear();
    }
    checkedInFlush = false;
    collectionsClaimed = false;
    if (writeNow
        || holdsLastStates
        || completing
        || pending.size() >= LIMIT
        || writers.large.isFull()) {
      write();
    }
  }

  /** Brings the history up to date with the rows. If that fails, the transaction cannot commit. */
  public void write() {
    try {
      recoverFromRollback();
      if (pending.isEmpty()) {
        return;
      }
      if (completing) {
        insertFast(null);
        if (pending.isEmpty()) {
          return;
        }
      }
      Map<RowRef, PendingChange> all = takePendingButUnfinished();
      Map<RowRef, PendingChange> versioned = new LinkedHashMap<>(all);
      versioned.keySet().removeIf(row -> !hasHistory(row));
      writers.log.takeGeneralRoute(versioned.keySet());
      // The writers recover from a broken constraint, so they must meet none but the history's.
      session.getJdbcCoordinator().executeBatch();
      database().cluster(session); // refuses a connection that is not safe on one
      writers.captured.beforeVersions(versioned, completing);
      writers.general.write(versioned);
      writers.unversioned.write(all);
      goOnAfterWriting(all);
    } catch (RuntimeException e) {
      WritePaths.doom(session);
      throw e;
    }
  }

  /**
   * Like {@link #write}, and also for the rows that only the transaction's native SQL has changed.
   */
  public void writeAll() {
    write();
    try {
      writers.captured.forEachOwn(
          rows -> {
            changing(rows);
            write();
          });
    } catch (RuntimeException e) {
      WritePaths.doom(session);
      throw e;
    }
  }

  /** Makes versions of others' next entries in the capture's queue, and returns the id reached. */
  public long drainQueue(long after, long last) {
    return WritePaths.allOrNothing(session, () -> writers.captured.drainPage(after, last));
  }

  /** Whether the transaction has drained entries, for which any other drain would wait. */
  public boolean holdsQueueEntries() {
    return writers.captured.holdsEntries();
  }

  @Override
  public void joined() {
    TransactionMetadata before = writers.metadata;
    writers = new Writers();
    writers.metadata.attributeAs(before);
  }

  @Override
  public void handOver() {
    writeAll();
    collectionsClaimed = false; // a callback may have interrupted a flush
  }

  @Override
  public void beforeClose() {
    completing = true;
    dying.clear();
    writeAll();
    writers.metadata.continues();
  }

  @Override
  public void beforeCompletion() {
    completing = true;
    dying.clear();
    losing.clear();
    writeAll();
    writers.metadata.settle();
  }

  @Override
  public void afterCompletion(boolean successful, boolean delayed) {
    Writers done = writers;
    pending.clear();
    announced.clear();
    announcedDeletes.clear();
    dying.clear();
    losing.clear();
    collectionsClaimed = false;
    checkedInFlush = false;
    completing = false;
    writers = new Writers();
    TransactionInfo transaction = done.metadata.used();
    if (successful && transaction != null) {
      done.events.deliver(transaction);
      done.events.reset(); // the other sessions of a JTA transaction have the same ones
    }
  }

  public PendingEvents events() {
    return writers.events;
  }

  /** Whether this is the first write of a collection in the running flush. */
  boolean isFirstCollectionWrite() {
    boolean first = !collectionsClaimed;
    collectionsClaimed = true;
    return first;
  }

  @Nullable PendingChange pendingChangeOf(RowRef row) {
    return pending.get(row);
  }

  /**
   * Like {@link #changing}, for a row that a flush may mention many times. It looks for a rollback
   * only once in a flush.
   */
  void changingUnlessPending(RowRef row) {
    if (!checkedInFlush || !pending.containsKey(row) || !announcedDeletes.isEmpty()) {
      changing(List.of(row));
    }
  }

  /** The state of a live entity, whose row is in the journal, is about to be written. */
  PendingChange edited(RowRef row) {
    PendingChange change = changeOf(row);
    change.expectsLive = true;
    change.insertedState = null;
    return change;
  }

  /** The rows that the next {@link #write} takes. */
  Map<RowRef, PendingChange> pending() {
    return pending;
  }

  LargeCollections large() {
    return writers.large;
  }

  private PendingChange changeOf(RowRef row) {
    return pending.computeIfAbsent(row, absent -> new PendingChange());
  }

  /** Tries the fast route, if the journal's only row is a new one. Null if it is not. */
  private FastRoute.@Nullable Result insertFast(@Nullable Sql insert) {
    Map.Entry<RowRef, PendingChange> only =
        pending.size() == 1 ? pending.entrySet().iterator().next() : null;
    @Nullable Object[] state = only == null ? null : only.getValue().insertedState;
    if (only == null || state == null) {
      return null;
    }
    only.getValue().insertedState = null; // there is one try
    FastRoute.Result result =
        writers.fast.insert(insert, only.getKey(), state, only.getValue().freshId);
    note(only.getKey(), result);
    return result;
  }

  private void note(RowRef row, FastRoute.Result result) {

    if (result.obstacle() == null) {
      pending.remove(row);
      writers.captured.passedFastRoute();
      writers.log.tookFastRoute(row);
    } else {
      writers.log.noteObstacle(result.obstacle());
    }
  }

  private boolean isCommitting() {
    return completing || CommitDetector.isFlushing(session);
  }

  /** Locks rows and records their baselines. Their changes go into the given map. */
  void claimInto(Map<RowRef, PendingChange> into, List<RowRef> rows) {
    if (!rows.isEmpty()) {
      writers.baselines.claim(rows, into);
      if (rows.stream().anyMatch(row -> requireNonNull(into.get(row)).afterBaseline)) {
        goOnAfterWriting(Map.of());
      }
    }
  }

  private void goOnAfterWriting(Map<RowRef, PendingChange> rows) {
    if (!isCommitting()) {
      writers.early.written(rows);
      writers.metadata.continues();
    }
  }

  private static boolean hasHistory(RowRef row) {
    return row.type().declaration().hasHistory();
  }

  /** Whether this session is, or the one whose connection it has borrowed. */
  private boolean isFlushing() {
    return session.getPersistenceContextInternal().isFlushing()
        || (session.getJdbcCoordinator().getJdbcSessionOwner()
                instanceof SharedSessionContractImplementor owner
            && owner.getPersistenceContextInternal().isFlushing());
  }

  /** A statement inside a flush must not version the rows that a delete has yet to reach. */
  private Map<RowRef, PendingChange> takePendingButUnfinished() {
    Map<RowRef, PendingChange> kept = new LinkedHashMap<>();
    if (!dying.isEmpty() || !losing.isEmpty()) {
      kept.putAll(pending);
      kept.values().removeIf(change -> !dying.contains(change) && !losing.contains(change));
      kept.keySet().forEach(pending::remove);
    }
    Map<RowRef, PendingChange> taken = takePending();
    pending = kept;
    return taken;
  }

  /** Empties the journal. A row that was changed under several spellings of its key counts once. */
  private Map<RowRef, PendingChange> takePending() {
    Map<RowRef, PendingChange> all = pending;
    pending = new LinkedHashMap<>();
    all.entrySet()
        .removeIf(
            entry ->
                entry.getValue().stored != null && !entry.getKey().equals(entry.getValue().stored));
    return all;
  }

  /**
   * After a rollback to a savepoint, every row of the transaction needs its version again. A row
   * whose baseline is gone has lost its changes too, as the baseline came first.
   */
  void recoverFromRollback() {
    checkedInFlush = session.getPersistenceContextInternal().isFlushing();
    if (writers.early.areUndone(completing)) {
      Map<RowRef, PendingChange> all = writers.early.takeAll();
      takePending().forEach((row, change) -> all.merge(row, change, PendingChange::then));
      all.keySet().removeAll(writers.baselines.undone(all));
      for (PendingChange change : all.values()) {
        change.rewrites = true;
        change.hasEvents = false;
        change.freshId = false;
        change.withdrawn = null;
        change.predecessor = null;
      }
      pending = all;
      writers.events.reset();
      goOnAfterWriting(Map.of()); // the baselines that remain can still be rolled back
    }
  }
}
