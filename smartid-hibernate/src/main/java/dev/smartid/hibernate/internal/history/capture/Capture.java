package dev.smartid.hibernate.internal.history.capture;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.Probe;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.model.Tenants;
import dev.smartid.hibernate.internal.support.WeakIdentityMap;
import dev.smartid.hibernate.internal.transactions.TransactionLocal;
import java.lang.ref.WeakReference;
import java.util.Collection;
import java.util.HashMap;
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

  private final HistoryServices history;
  private final String queueName;
  private final Map<SmartType, List<CaptureSource>> sources = new LinkedHashMap<>();
  private final Map<String, CaptureSource> byName = new HashMap<>();
  private final TransactionLocal<NamedTransaction> transactions;

  /** The databases in which the queue has been found, as {@link Tenants#databaseOf} has them. */
  private final Set<Object> ready = ConcurrentHashMap.newKeySet();

  /** Takes services that have their readers. It is on if the mapping has the queue. */
  public Capture(HistoryServices history) {
    SmartModel model = history.model();
    this.history = history;
    this.queueName = model.tables().ownName(CaptureQueue.NAME);
    this.transactions = new TransactionLocal<>(session -> new NamedTransaction(history, session));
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

  /** Whether the triggers can tell a transaction's SQL only once a session has named it. */
  public static boolean needsNamesIn(SessionFactoryImplementor factory) {
    Capture capture = enabledIn(factory);
    return capture != null && capture.model().database().capture().connectionId().isPresent();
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

  /** What turns the queue into versions before a read. */
  public QueueCatchUp catchUp() {
    return new QueueCatchUp(history, this);
  }

  NamedTransaction transactionOf(SharedSessionContractImplementor session) {
    return transactions.get(session);
  }

  boolean mayWait(SharedSessionContractImplementor session) {
    NamedTransaction transaction = transactions.peek(session);
    return transaction == null || transaction.mayWait();
  }

  CaptureQueue queue(SharedSessionContractImplementor session) {
    return new CaptureQueue(this, session, RowLock.NONE);
  }

  /** An expression for the {@code writer} of what a session's transaction has queued. */
  Sql writerOf(SharedSessionContractImplementor session) {
    NamedTransaction transaction = transactions.peek(session);
    return model()
        .database()
        .capture()
        .writer(transaction == null ? NamedTransaction.NONE : transaction.name());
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
