package dev.smartid.hibernate.internal.history.capture;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.Probe;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.RowSecurity;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.write.Journal;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.model.Tenants;
import dev.smartid.hibernate.internal.support.Causes;
import dev.smartid.hibernate.internal.support.WeakIdentityMap;
import dev.smartid.hibernate.internal.transactions.TransactionLocal;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * The capture of outside SQL in one persistence unit. While it is off, only {@link
 * #refuseLeftovers} runs SQL.
 */
public final class Capture {
  private static final WeakIdentityMap<WeakReference<Capture>> BY_FACTORY = new WeakIdentityMap<>();
  private static final int ATTEMPTS = 5;

  private final HistoryServices history;
  private final String queueName;
  private final Map<SmartType, List<CaptureSource>> sources = new LinkedHashMap<>();
  private final Map<String, CaptureSource> byName = new HashMap<>();
  private final TransactionLocal<CapturedTransaction> transactions;

  /** The databases in which the queue has been found, as {@link Tenants#databaseOf} has them. */
  private final Set<Object> ready = ConcurrentHashMap.newKeySet();

  /** Takes services that have their readers. It is on if the mapping has the queue. */
  public Capture(HistoryServices history) {
    SmartModel model = history.model();
    this.history = history;
    this.queueName = model.tables().ownName(CaptureQueue.NAME);
    this.transactions =
        new TransactionLocal<>(session -> new CapturedTransaction(history, session));
    if (model.tables().ownNames().contains(queueName)) {
      sources.putAll(sourcesOfAllTypes());
      sources.values().stream()
          .flatMap(List::stream)
          .forEach(source -> byName.put(source.table.name(), source));
      triggers().requireReachableQueue();
      BY_FACTORY.put(model.factory(), new WeakReference<>(this));
    }
  }

  private Map<SmartType, List<CaptureSource>> sourcesOfAllTypes() {
    Map<SmartType, List<CaptureSource>> all = new LinkedHashMap<>();
    for (SmartType type : model().types()) {
      if (type.declaration().hasHistory()) {
        all.put(type, CaptureSource.of(type, history.readerOf(type)));
      }
    }
    return all;
  }

  /** A session has begun a transaction, or is about to use the database in one of JTA. */
  public static void begun(SharedSessionContractImplementor session) {
    Capture capture = enabledIn(session.getFactory());
    if (capture != null) {
      capture.transactions.get(session).beginUnlessNamed();
    }
  }

  public static boolean isEnabledIn(SessionFactoryImplementor factory) {
    return enabledIn(factory) != null;
  }

  private static @Nullable Capture enabledIn(SessionFactoryImplementor factory) {
    WeakReference<Capture> reference = BY_FACTORY.get(factory);
    Capture capture = reference == null ? null : reference.get();
    return capture != null && capture.isEnabled() ? capture : null;
  }

  /** From now on, what the session's transaction queues is known to be its own. */
  public void follow(SharedSessionContractImplementor session) {
    if (isEnabled() && session.isTransactionInProgress()) {
      transactions.get(session).beginUnlessNamed();
    }
  }

  public boolean isEnabled() {
    return !sources.isEmpty();
  }

  /** Whether it is enabled, and the session's database has the queue. Start-up reports if not. */
  public boolean isOn(SharedSessionContractImplementor session) {
    if (!isEnabled()) {
      return false;
    }
    Object database = Tenants.databaseOf(session);
    if (!ready.contains(database) && hasQueue(session)) {
      ready.add(database);
    }
    return ready.contains(database);
  }

  private boolean hasQueue(SharedSessionContractImplementor session) {
    return session.doReturningWork(
        connection -> model().database().capture().catalog().isTable(connection, queueName));
  }

  /**
   * Throws if it is off, while a database still has its triggers or entries. Nothing would then
   * remove what those keep, also of an entity that is erased or redacted.
   *
   * @param tenant whose database it is, or null for the current one
   */
  public void refuseLeftovers(@Nullable Object tenant) {
    if (!isEnabled()) {
      Tenants.callApart(model().factory(), tenant, this::leftovers)
          .ifPresent(
              drops -> {
                throw new SmartIdException(
                    "smartid.capture.enabled is off, but %s still gets or has rows of this unit's entities, which erase and redact would not reach. Set it to true. To end the capture, drop its triggers, and call SmartMaintenance.verify() while it is still true.\n\n%s"
                        .formatted(queueName, model().database().ddl().script(drops)));
              });
    }
  }

  /** The statements that drop the triggers. Empty if neither triggers nor entries are left. */
  private Optional<List<String>> leftovers(SharedSessionContractImplementor session) {
    if (!hasQueue(session)) {
      return Optional.empty();
    }
    Map<SmartType, List<CaptureSource>> all = sourcesOfAllTypes();
    List<String> drops = session.doReturningWork(triggersOf(all)::drops);
    return drops.isEmpty() && all.keySet().stream().noneMatch(queue(session)::hasEntriesOf)
        ? Optional.empty()
        : Optional.of(drops);
  }

  public CaptureTriggers triggers() {
    return triggersOf(sources);
  }

  private CaptureTriggers triggersOf(Map<SmartType, List<CaptureSource>> byType) {
    List<String> tables = model().tables().names();
    return new CaptureTriggers(
        model().database().capture(),
        queueName,
        byType.values().stream()
            .flatMap(List::stream)
            .map(source -> source.table)
            .filter(table -> tables.contains(table.table()))
            .filter(table -> !model().tables().get(table.table()).isView())
            .toList());
  }

  /** Whether a session may write entities of a type whose entries its snapshot lacks. */
  public boolean mayHideEntries(SharedSessionContractImplementor session, SmartType type) {
    return model().database().readsLagBehindWrites() && sources.containsKey(type) && isOn(session);
  }

  /**
   * The same for a row that it inserts.
   *
   * @param freshId whether its id is random and new
   */
  public boolean mayHideEarlierLife(
      SharedSessionContractImplementor session, RowRef row, boolean freshId) {
    return !freshId && mayHideEntries(session, row.type()) && row.type().takesAssignedKeys();
  }

  /** The search for the entries of a row that it inserts. Null if its snapshot can lack none. */
  public @Nullable Probe probeForEarlierLife(
      SharedSessionContractImplementor session, RowRef row, boolean freshId) {
    return mayHideEarlierLife(session, row, freshId)
        ? queue(session).probe(row.type(), List.of(row.key())).orElseThrow()
        : null;
  }

  /**
   * Whether a type's triggers on InnoDB clear the number in the counter of each row that they
   * queue.
   */
  public boolean clearsCounter(SmartType type) {
    return sourcesOf(type).stream().allMatch(source -> source.table.isOnlyTable());
  }

  /** A condition that holds if a row or the transaction has entries. Null while it is off. */
  public @Nullable Sql isQueued(SharedSessionContractImplementor session, RowRef row) {
    if (!isOn(session)) {
      return null;
    }
    return transactions.get(session).hasEarlierSql()
        ? new Sql("1 = 1")
        : queue(session).isQueued(row.type(), row.key());
  }

  /** Spares the library's next writes on a connection the queue, where their counter allows. */
  public void claimConnection(SharedSessionContractImplementor session) {
    model()
        .database()
        .capture()
        .claimConnection()
        .ifPresent(sql -> Jdbc.lookUp(session, new Sql(sql), row -> {}));
  }

  /** Deletes all that is queued of some entities, which are leaving for good. */
  public void forget(SharedSessionContractImplementor session, Collection<SmartId> ids) {
    if (isOn(session)) {
      List<RowRef> rows = ids.stream().flatMap(id -> model().rowOf(id).stream()).toList();
      QueueReader reader = new QueueReader(history, session, RowLock.NONE);
      reader
          .queue()
          .delete(
              reader.find(rows).stream()
                  .flatMap(QueuedEntity::allEntries)
                  .map(CaptureQueue.Entry::id)
                  .toList());
    }
  }

  /**
   * Turns all that others have committed into versions, in transactions of the library's own.
   *
   * @param tenant whose database it is, or null for the current one
   */
  public void drain(@Nullable Object tenant) {
    if (isEnabled()) {
      drain(
          tenant,
          Tenants.callApart(
              model().factory(),
              tenant,
              session -> isOn(session) ? queue(session).lastOfOthers() : 0),
          /* mayWait= */ true);
    }
  }

  /**
   * Like {@link #drain}, for the change feed, which must have every transaction whole.
   *
   * @throws SmartIdException if row-level security keeps a change from getting all its versions
   */
  public void drainWhole(@Nullable Object tenant) {
    drain(tenant);
    Optional<CaptureQueue.Entry> left = firstPostponed(tenant);
    if (left.isPresent()) {
      drain(tenant); // another connection may have postponed it only just now
      if (left.equals(firstPostponed(tenant))) {
        throw new SmartIdException(
            "The change feed cannot go on: outside SQL has changed an entity of the type '%s', which row-level security hides from the consumer's connection. Run the consumer on a node that connects as a role with BYPASSRLS."
                .formatted(source(left.get().source()).map(each -> each.type.name()).orElse("")));
      }
    }
  }

  private Optional<CaptureQueue.Entry> firstPostponed(@Nullable Object tenant) {
    return mayPostpone()
        ? Tenants.callApart(model().factory(), tenant, this::firstPostponed)
        : Optional.empty();
  }

  private Optional<CaptureQueue.Entry> firstPostponed(SharedSessionContractImplementor session) {
    return isOn(session) ? queue(session).firstPostponed() : Optional.empty();
  }

  /** Whether a change has only some of its versions yet. See {@link OutsideChange}. */
  public boolean hasPostponed(SharedSessionContractImplementor session) {
    return mayPostpone() && firstPostponed(session).isPresent();
  }

  private boolean mayPostpone() {
    return isEnabled() && !model().database().rowSecurity().equals(RowSecurity.NONE);
  }

  /** Whether a session sees outside changes that have no versions yet. */
  public boolean hasQueued(SharedSessionContractImplementor session) {
    return isOn(session) && queue(session).lastOfOthers() != 0;
  }

  /** Like {@link #drain}, for a session that is about to read the history on another connection. */
  public void drainFor(SharedSessionContractImplementor session) {
    if (holdsEntries(session)) {
      throw new SmartIdException(
          "This transaction has turned outside changes into versions, which no other connection can see yet. Commit it first.");
    }
    drain(session.getTenantIdentifierValue());
  }

  /** Makes sure that a session's next read of the history has all the changes that it can see. */
  public void catchUp(SharedSessionContractImplementor session) {
    long last = isOn(session) ? queue(session).lastOfOthers() : 0;
    if (last == 0) {
      return;
    }
    Object tenant = session.getTenantIdentifierValue();
    if (!session.isTransactionInProgress()) {
      drain(tenant, last, /* mayWait= */ true);
      refuseUndrained(session, last);
      return;
    }
    boolean lags = model().database().readsLagBehindWrites();
    boolean writable =
        session.doReturningWork(
            connection -> !connection.isReadOnly() || (lags && acceptsWrites(connection)));
    boolean frozen =
        !lags
            && session.doReturningWork(Connection::getTransactionIsolation)
                > Connection.TRANSACTION_READ_COMMITTED;
    if (holdsEntries(session) || (frozen && writable)) {
      drainWithin(session, last); // another transaction would wait for this one, or not be seen
    } else {
      // No database could tell that a second connection waits for one who waits for this session.
      boolean done = drain(tenant, last, /* mayWait= */ !writable);
      if (frozen && firstVisible(session, last).isPresent()) {
        throw OlderSnapshot.refusal();
      }
      if (writable && !(done && lags)) {
        // This session alone may see more, through row-level security.
        drainWithin(session, last);
      } else if (!writable && !frozen) {
        refuseUndrained(session, last);
      }
    }
    if (lags) {
      transactions.get(session).snapshot().catchUp(queue(session).changes(), last, writable);
    }
  }

  /**
   * For a session that cannot write, after a drain on another connection. Row-level security may
   * have hidden an entity from that one, or its entries may have been committed only since.
   */
  private void refuseUndrained(SharedSessionContractImplementor session, long last) {
    if (model().database().rowSecurity().equals(RowSecurity.NONE)) {
      return;
    }
    Set<CaptureQueue.Entry> seen = new HashSet<>();
    for (Optional<QueuedEntity> left = firstVisible(session, last);
        left.isPresent();
        left = firstVisible(session, last)) {
      if (!seen.add(left.get().entries(false).get(0))) {
        throw new SmartIdException(
            "%s has changes from outside that have no versions yet, and row-level security hides it from the connection on which the library would write them. Read the history in a transaction that is not read-only."
                .formatted(left.get().row()));
      }
      drain(session.getTenantIdentifierValue(), last, /* mayWait= */ true);
    }
  }

  private Optional<QueuedEntity> firstVisible(SharedSessionContractImplementor session, long last) {
    return new QueueReader(history, session, RowLock.NONE).firstVisible(last);
  }

  /**
   * Some of MariaDB's drivers let a read-only connection write, and a new snapshot would lose that.
   * On InnoDB, the refusal leaves the transaction as it was.
   */
  private boolean acceptsWrites(Connection connection) {
    try (Statement statement = connection.createStatement()) {
      statement.executeUpdate("delete from " + queueName + " where 1 = 0");
      return true;
    } catch (SQLException refused) {
      return false;
    }
  }

  private void drainWithin(SharedSessionContractImplementor session, long last) {
    for (long after = 0; after < last; ) {
      after = history.journal(session).drainQueue(after, last);
    }
  }

  /** Returns false if it has stopped, as it may not wait. */
  private boolean drain(@Nullable Object tenant, long last, boolean mayWait) {
    int failures = 0;
    for (long done = 0; done < last; ) {
      long after = done;
      try {
        done =
            Tenants.callApart(
                model().factory(),
                tenant,
                session -> {
                  model().database().useReadCommitted(session);
                  transactions.get(session).mayWait(mayWait);
                  return history.journal(session).drainQueue(after, last);
                });
        failures = 0;
      } catch (EntriesLocked e) {
        return false;
      } catch (RuntimeException e) {
        if (++failures == ATTEMPTS || !hasLostRace(e)) {
          throw e;
        }
      }
    }
    return true;
  }

  /** A deadlock, or a version's number that a writer has taken. */
  private static boolean hasLostRace(RuntimeException failure) {
    return Causes.of(failure)
        .anyMatch(
            cause ->
                cause instanceof SQLException sql
                    && String.valueOf(sql.getSQLState()).matches("40...|23..."));
  }

  private boolean holdsEntries(SharedSessionContractImplementor session) {
    Journal journal = history.existingJournal(session);
    return journal != null && journal.holdsQueueEntries();
  }

  boolean mayWait(SharedSessionContractImplementor session) {
    CapturedTransaction transaction = transactions.peek(session);
    return transaction == null || transaction.mayWait();
  }

  CaptureQueue queue(SharedSessionContractImplementor session) {
    return new CaptureQueue(this, session, RowLock.NONE);
  }

  /** An expression for the {@code writer} of what a session's transaction has queued. */
  Sql writerOf(SharedSessionContractImplementor session) {
    CapturedTransaction transaction = transactions.peek(session);
    return model()
        .database()
        .capture()
        .writer(transaction == null ? CapturedTransaction.NONE : transaction.name());
  }

  SmartModel model() {
    return history.model();
  }

  String queueName() {
    return queueName;
  }

  Set<SmartType> types() {
    return sources.keySet();
  }

  List<CaptureSource> sourcesOf(SmartType type) {
    return sources.getOrDefault(type, List.of());
  }

  Optional<CaptureSource> source(String name) {
    return Optional.ofNullable(byName.get(name));
  }
}
