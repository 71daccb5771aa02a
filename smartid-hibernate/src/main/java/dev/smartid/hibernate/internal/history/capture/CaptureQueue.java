package dev.smartid.hibernate.internal.history.capture;

import static java.util.stream.Collectors.joining;

import dev.smartid.hibernate.internal.db.CaptureSql;
import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.Probe;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.SelectBatch;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import dev.smartid.hibernate.internal.model.SmartType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * The rows of the queue that belong to a persistence unit's types, as one session sees them. Its
 * columns are a stored format: see docs/storage.md.
 */
public final class CaptureQueue {
  public static final String NAME = "smartid_capture";

  private static final int PAGE = 500;

  /** Spares a scan the deleted rows of each {@link Probe} that InnoDB has yet to purge. */
  private static final String NO_PLACEHOLDER = "id > 0";

  private final Capture capture;
  private final Database database;
  private final SharedSessionContractImplementor session;
  private final RowLock lock;

  /**
   * A row that a write has removed or added.
   *
   * @param deleted whether a delete has removed it, and no update. Only InnoDB's triggers tell.
   * @param change what the entries of one outside transaction share
   * @param own whether the session's running transaction has written it
   */
  public record Entry(
      long id,
      String source,
      String keyText,
      boolean added,
      boolean deleted,
      String image,
      String change,
      boolean own,
      Instant at,
      @Nullable String actor,
      @Nullable String reason) {}

  CaptureQueue(Capture capture, SharedSessionContractImplementor session, RowLock lock) {
    this.capture = capture;
    this.database = capture.model().database();
    this.session = session;
    this.lock = lock;
  }

  /** Whether the session's snapshot has no entry at all. */
  public boolean isEmpty() {
    return !Jdbc.exists(session, firstId());
  }

  /** Asks the same in the round trip of other selects, and runs some work unless it is empty. */
  public void ifAnyEntry(SelectBatch batch, Runnable work) {
    batch.add(firstId(), row -> work.run());
  }

  private Sql firstId() {
    return new Sql("select id from " + capture.queueName() + " where " + NO_PLACEHOLDER)
        .add(" order by id" + database.limits().first(1));
  }

  boolean hasEntriesOf(SmartType type) {
    return Jdbc.number(
            session,
            new Sql("select min(id) from " + capture.queueName())
                .add(" where entity_type = ?", Sql.text(type.name())))
        != 0;
  }

  /** The id of the last entry that another transaction has queued, or 0. */
  long lastOfOthers() {
    return Jdbc.number(
        session, select("max(id)", "").add(writer("<>")).add(" and " + NO_PLACEHOLDER));
  }

  /** The next entries of other transactions, up to an id. */
  public List<Entry> ofOthers(long after, long last) {
    return page(entries("").add(writer("<>")).add(" and id <= ?", Sql.value(last)), after);
  }

  /** The next entries of the session's transaction. */
  public List<Entry> own(long after) {
    return page(entries("writer").add(writer("=")), after);
  }

  /** Hands over the entries of some hundreds of outside transactions at most, page by page. */
  public void forEachPageOf(List<OutsideChange> changes, Consumer<List<Entry>> work) {
    for (List<Entry> page = ofChanges(changes, 0);
        !page.isEmpty();
        page = ofChanges(changes, page.get(page.size() - 1).id())) {
      work.accept(page);
    }
  }

  private List<Entry> ofChanges(List<OutsideChange> changes, long after) {
    long last = changes.stream().mapToLong(OutsideChange::last).max().orElse(0);
    return page(
        entries("change")
            .add(writer("<>"))
            .add(" and id <= ? and ", Sql.value(last))
            .in("change_key", changes, change -> Sql.text(change.key())),
        after);
  }

  /**
   * The entries of some hundreds of entities at most, in no order, and perhaps those of others.
   *
   * @param knownTexts further texts to search for
   */
  List<Entry> of(SmartType type, List<Object> keys, Collection<String> knownTexts) {
    return read(selectEntries().add(fromEntities(type, keys, knownTexts)));
  }

  /** A select of the ids of those entries. */
  Sql selectIdsOf(SmartType type, List<Object> keys, Collection<String> knownTexts) {
    return new Sql("select id").add(fromEntities(type, keys, knownTexts));
  }

  private Sql fromEntities(SmartType type, List<Object> keys, Collection<String> knownTexts) {
    List<Sql> texts = keyTexts(type, keys);
    knownTexts.forEach(text -> texts.add(new Sql("").add("?", Sql.text(text))));
    return fromKeyTexts(type, texts);
  }

  /** The ids of the entries of some hundreds of entities at most, if a snapshot can lack any. */
  Set<Long> pastSnapshot(SmartType type, List<Object> keys) {
    return probe(type, keys).map(probe -> probe.run(session)).orElse(Set.of());
  }

  Optional<Probe> probe(SmartType type, List<Object> keys) {
    return database.capture().probe(capture.queueName(), type.name(), keyTexts(type, keys));
  }

  /** A condition that holds if this transaction or an entity has entries. */
  Sql isQueued(SmartType type, Object key) {
    return new Sql(database.capture().hasQueued() + " or exists (select 1")
        .add(fromKeyTexts(type, keyTexts(type, List.of(key))))
        .add(")");
  }

  /** Those of some outside transactions that still have entries. */
  public List<OutsideChange> changes(Collection<String> keys) {
    List<OutsideChange> changes = new ArrayList<>();
    for (List<String> chunk : Sql.chunks(keys)) {
      changes.addAll(changes("change", new Sql(" and ").in("change_key", chunk, Sql::text)));
    }
    return changes;
  }

  /** What a script has queued under a key since one of its entries. */
  public Optional<OutsideChange> changeAfter(String key, long id) {
    return changes(
            "change",
            new Sql("").add(" and change_key = ? and id > ?", Sql.text(key), Sql.value(id)))
        .stream()
        .findAny();
  }

  /** All outside transactions that have entries. */
  List<OutsideChange> changes() {
    return changes("", new Sql(" and " + NO_PLACEHOLDER));
  }

  /** Keeps the locked entries that are left of a change for a later drain, which continues it. */
  public void postpone(OutsideChange change, TransactionInfo transaction, long versions) {
    Jdbc.update(
        session,
        new Sql("update " + capture.queueName())
            .add(
                " set change_key = ?, actor = ?, reason = ?",
                Sql.text(OutsideChange.postponedKey(transaction, versions)),
                Sql.text(transaction.actor()),
                Sql.text(transaction.reason()))
            .add(ofOwnTypes())
            .add(
                " and change_key = ? and id <= ?",
                Sql.text(change.key()),
                Sql.value(change.last())));
  }

  /** The first entry of any postponed change. */
  Optional<Entry> firstPostponed() {
    return read(
            entries("change")
                .add(" and change_key like '" + OutsideChange.POSTPONED + "%' order by id")
                .add(database.limits().first(1)))
        .stream()
        .findFirst();
  }

  /**
   * Locks some entries in their order, and returns those that no other transaction has taken.
   *
   * @throws EntriesLocked if the session would have to wait, and must not
   */
  public Set<Long> lock(Collection<Long> ids) {
    if (capture.mayWait(session)) {
      return existing(ids, database.clause(RowLock.EXCLUSIVE));
    }
    Set<Long> locked = existing(ids, database.lockUnlessLocked());
    if (!existing(ids.stream().filter(id -> !locked.contains(id)).toList(), "").isEmpty()) {
      throw new EntriesLocked();
    }
    return locked;
  }

  private Set<Long> existing(Collection<Long> ids, String locking) {
    Set<Long> found = new HashSet<>();
    for (List<Long> chunk : Sql.chunks(new TreeSet<>(ids))) {
      Jdbc.lookUp(
          session,
          new Sql("select smartid_q.id from ")
              .add(database.capture().entries(capture.queueName(), chunk))
              .add(" order by smartid_q.id" + locking),
          row -> found.add(row.getLong(1)));
    }
    return found;
  }

  public void delete(Collection<Long> ids) {
    for (List<Long> chunk : Sql.chunks(new TreeSet<>(ids))) {
      Jdbc.update(
          session,
          new Sql(database.capture().deleteFrom())
              .add(database.capture().entries(capture.queueName(), chunk)));
    }
  }

  private List<OutsideChange> changes(String index, Sql condition) {
    List<OutsideChange> changes = new ArrayList<>();
    Jdbc.query(
        session,
        select("change_key, min(id), max(id), max(changed_at)", index)
            .add(writer("<>"))
            .add(condition)
            .add(" group by change_key" + database.clause(lock)),
        row ->
            changes.add(
                new OutsideChange(
                    row.getString(1), row.getLong(2), row.getLong(3), database.readTime(row, 4))));
    return changes;
  }

  private Sql fromKeyTexts(SmartType type, List<Sql> texts) {
    return database.capture().fromKeyTexts(capture.queueName() + hint("row"), type.name(), texts);
  }

  /** A table that refers to other columns than the key has the texts of their values. */
  private List<Sql> keyTexts(SmartType type, List<Object> keys) {
    List<Sql> texts = new ArrayList<>();
    addTexts(texts, type.key(), keys);
    for (CaptureSource source : capture.sourcesOf(type)) {
      KeyColumns.Lookup lookup = source.key.lookup();
      if (lookup != null) {
        addTexts(texts, lookup.referenced(), lookup.valuesFor(session, keys));
      }
    }
    return texts;
  }

  private void addTexts(List<Sql> texts, KeyColumns columns, List<Object> keys) {
    List<Integer> parts = CaptureSource.searchedParts(columns);
    for (String text :
        database
            .capture()
            .keyTexts(
                parts.stream()
                    .map(i -> CaptureSource.columnOf(columns.columns().get(i)))
                    .toList())) {
      for (Object key : keys) {
        texts.add(new Sql(text).bind(parts.stream().map(columns.parameters(key)::get).toList()));
      }
    }
  }

  private Sql writer(String comparison) {
    return new Sql(" and writer " + comparison + " ").add(capture.writerOf(session));
  }

  private Sql entries(String index) {
    return selectEntries().add(from(index));
  }

  private Sql selectEntries() {
    return new Sql(
            "select id, captured_by, added, row_image, change_key, actor, reason, row_key, changed_at, case when writer = ")
        .add(capture.writerOf(session))
        .add(" then 1 else 0 end");
  }

  private Sql select(String list, String index) {
    return new Sql("select " + list + from(index));
  }

  private String from(String index) {
    return " from " + capture.queueName() + hint(index) + ofOwnTypes();
  }

  private String ofOwnTypes() {
    return capture.types().stream()
        .map(type -> CaptureSql.literal(type.name()))
        .collect(joining(", ", " where entity_type in (", ")"));
  }

  private String hint(String index) {
    return index.isEmpty()
        ? database.primaryKeyHint()
        : database.namedIndexHint(NAME + "_" + index);
  }

  private List<Entry> page(Sql select, long after) {
    return read(
        select.add(" and id > ? order by id" + database.limits().first(PAGE), Sql.value(after)));
  }

  private List<Entry> read(Sql select) {
    List<Entry> entries = new ArrayList<>();
    Jdbc.lookUp(
        session,
        select.add(database.clause(lock)),
        row ->
            entries.add(
                new Entry(
                    row.getLong(1),
                    row.getString(2),
                    row.getString(8),
                    row.getInt(3) > 0,
                    row.getInt(3) < 0,
                    row.getString(4),
                    row.getString(5),
                    row.getInt(10) != 0,
                    database.readTime(row, 9),
                    row.getString(6),
                    row.getString(7))));
    return entries;
  }
}
