package dev.smartid.hibernate.internal.history.store;

import dev.smartid.SmartId;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.RowLimits;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.SelectBatch;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.VersionQueries;
import dev.smartid.hibernate.internal.history.write.RollbackMarker;
import dev.smartid.hibernate.internal.model.Placeholders;
import dev.smartid.hibernate.internal.support.TextLog;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * The rows of the history table, as one tenant may see them. Its columns are a stored format: see
 * docs/storage.md.
 */
public final class HistoryTable {
  public static final String NAME = Placeholders.HISTORY_TABLE;
  public static final int MAX_ACTOR = 255;
  public static final int MAX_REASON = 2000;

  static final String COLUMNS =
      "h.entity_id, h.version_number, h.change_number, h.changed_at, h.actor, h.reason, h.block_number, h.action, h.state, h.trash_mark, h.trash_root, h.tenant";

  /** The times that every database can compare. */
  private static final Instant EARLIEST = Instant.parse("1600-01-01T00:00:00Z");

  private static final Instant LATEST = Instant.parse("9999-12-30T00:00:00Z");

  private final String name;
  private final Database database;
  private final SharedSessionContractImplementor session;
  private final List<String> tenants;

  /** Takes the tenants whose rows are seen, or none for those of all. */
  public HistoryTable(
      String name,
      Database database,
      SharedSessionContractImplementor session,
      List<String> tenants) {
    this.name = name;
    this.database = database;
    this.session = session;
    this.tenants = tenants;
  }

  /** The queries that look across entities. */
  public HistorySearch search() {
    return new HistorySearch(this);
  }

  /**
   * The parts of an insert.
   *
   * @param into the table, and its columns in parentheses
   */
  public record Insert(String into, List<List<Sql.Parameter>> rows) {}

  public void insert(List<StoredVersion> versions) {
    if (!versions.isEmpty()) {
      Insert insert = insertOf(versions);
      database.insertAll(session, insert.into, insert.rows);
    }
  }

  /**
   * Leaves out the columns that are null in every version, as MariaDB pays for each that it parses.
   */
  public Insert insertOf(List<StoredVersion> versions) {
    boolean trashed = false;
    boolean attributed = false;
    for (StoredVersion stored : versions) {
      trashed |= stored.mark() != 0;
      attributed |= stored.transaction().actor() != null || stored.transaction().reason() != null;
    }
    List<List<Sql.Parameter>> rows = new ArrayList<>(versions.size());
    for (StoredVersion stored : versions) {
      rows.add(parameters(stored, trashed, attributed));
    }
    return new Insert(
        name
            + " (entity_id, tenant, version_number, entity_type, change_number, changed_at, block_number, action, state"
            + (trashed ? ", trash_mark, trash_root" : "")
            + (attributed ? ", actor, reason)" : ")"),
        rows);
  }

  /** Whether any version is dated after a time. */
  public boolean hasVersionAfter(Instant time) {
    return Jdbc.exists(
        session,
        select("1")
            .add(
                " and changed_at > ? order by changed_at" + database.limits().first(1),
                time(time)));
  }

  /**
   * Hands over the versions of some hundreds of entities at most that have one of as many change
   * numbers, in no order.
   */
  public void forEachOf(
      List<SmartId> ids, List<Long> changeNumbers, Consumer<StoredVersion> found) {
    query(
        selectByKey(COLUMNS)
            .add(" and ")
            .in("entity_id", ids, Sql::id)
            .add(" and ")
            .in("change_number", changeNumbers, Sql::value),
        row -> found.accept(read(row)));
  }

  /** Takes back versions that the running transaction has written. */
  public void delete(Collection<StoredVersion> versions) {
    Jdbc.batch(
        session,
        "delete from " + name + " where entity_id = ? and tenant = ? and version_number = ?",
        versions.stream()
            .map(
                stored ->
                    List.of(
                        Sql.id(stored.id()), Sql.text(stored.tenant()), Sql.value(stored.number())))
            .toList());
  }

  /** Rewrites when, who and why in the versions that the running transaction has written. */
  public void restamp(TransactionInfo from, TransactionInfo to) {
    TextLog keys = new TextLog();
    // By primary key, as a write through another index would lock gaps on InnoDB.
    query(
        new Sql("select entity_id, tenant, version_number, action from " + name)
            .add(
                " where changed_at = ? and change_number = ?",
                time(from.at()),
                Sql.value(from.number())),
        row ->
            keys.add(
                String.join(
                    " ",
                    row.getString(1),
                    URLEncoder.encode(row.getString(2), StandardCharsets.UTF_8),
                    row.getString(3),
                    row.getString(4))));
    keys.forEachBlock(
        lines ->
            Jdbc.batch(
                session,
                "update "
                    + name
                    + " set changed_at = ?, change_number = ?, actor = ?, reason = ? where entity_id = ? and tenant = ? and version_number = ?",
                lines.stream().map(line -> restamping(line.split(" ", -1), to)).toList()));
  }

  private List<Sql.Parameter> restamping(String[] key, TransactionInfo to) {
    boolean baseline = VersionAction.of(Integer.parseInt(key[3])) == VersionAction.FOUND;
    return List.of(
        time(to.at()),
        Sql.value(to.number()),
        Sql.text(baseline ? null : to.actor()),
        Sql.text(baseline ? null : to.reason()),
        Sql.text(key[0]),
        Sql.text(URLDecoder.decode(key[1], StandardCharsets.UTF_8)),
        Sql.value(Long.parseLong(key[2])));
  }

  /** Reads one given version of each entity, where it exists. */
  public Map<SmartId, StoredVersion> byNumber(Map<SmartId, Long> numbers, RowLock lock) {
    Map<SmartId, StoredVersion> found = new HashMap<>();
    byNumbers(numbers.entrySet(), lock).forEach(stored -> found.put(stored.id(), stored));
    return found;
  }

  /** Reads the versions with some ids and numbers, where they exist. */
  public List<StoredVersion> byNumbers(Collection<Map.Entry<SmartId, Long>> numbers, RowLock lock) {
    List<StoredVersion> found = new ArrayList<>();
    Sql.chunks(numbers)
        .forEach(
            chunk -> found.addAll(read(database.versionQueries().byNumber(source(), chunk, lock))));
    return found;
  }

  /** Reads the versions of each entity from a given number on, in any order. */
  public List<StoredVersion> fromNumber(Map<SmartId, Long> numbers, RowLock lock) {
    List<StoredVersion> found = new ArrayList<>();
    for (List<SmartId> chunk : Sql.chunks(numbers.keySet())) {
      Map<SmartId, Long> some = new HashMap<>();
      chunk.forEach(id -> some.put(id, numbers.get(id)));
      found.addAll(read(database.versionQueries().fromNumber(source(), some, lock)));
    }
    return found;
  }

  /** Locks the versions that record real deletes of some entities, which have no row to lock. */
  public void lockDeletes(List<SmartId> ids) {
    for (List<SmartId> chunk : Sql.chunks(ids)) {
      query(
          source()
              .select("1", database.primaryKeyHint())
              .add(" and action = ? and ", VersionAction.DELETED.parameter())
              .in("entity_id", chunk, Sql::id)
              .add(" order by entity_id" + database.clause(RowLock.EXCLUSIVE)),
          row -> {});
    }
  }

  public Optional<StoredVersion> version(SmartId id, long number) {
    return Optional.ofNullable(byNumber(Map.of(id, number), RowLock.NONE).get(id));
  }

  /** Reads the last version of each entity that has one. */
  public Map<SmartId, StoredVersion> latest(List<SmartId> ids) {
    Map<SmartId, StoredVersion> found = new HashMap<>();
    for (List<SmartId> chunk : Sql.chunks(ids)) {
      SelectBatch batch = new SelectBatch(session);
      selectLatest(batch, chunk, RowLock.NONE, stored -> found.put(stored.id(), stored));
      batch.run();
    }
    return found;
  }

  /**
   * The same as part of a batch, for some hundreds of entities. On InnoDB the snapshot says which
   * version is the last, and a locking read leaves out one that has been pruned since.
   */
  public void selectLatest(
      SelectBatch batch, List<SmartId> ids, RowLock lock, Consumer<StoredVersion> found) {
    if (!ids.isEmpty()) {
      batch.add(
          database.versionQueries().latest(source(), ids, lock), row -> found.accept(read(row)));
    }
  }

  /** Reads an entity's last version. On InnoDB a locking read also locks the gap behind it. */
  public Optional<StoredVersion> last(SmartId id, RowLock lock) {
    return read(
            select()
                .add(" and entity_id = ?", Sql.id(id))
                .add(database.limits().last(byKey()))
                .add(database.clause(lock)))
        .stream()
        .findFirst();
  }

  public List<StoredVersion> versions(SmartId id, Paging paging) {
    return read(
        select()
            .add(" and entity_id = ?", Sql.id(id))
            .add(database.limits().page(paging, byKey())));
  }

  /** The highest version whose time is not later. */
  public Optional<StoredVersion> asOf(SmartId id, Instant time) {
    return read(selectAsOf(id, time)).stream().findFirst();
  }

  /** The select of that version. */
  public Sql selectAsOf(SmartId id, Instant time) {
    // A planner cannot see the time through the coalesce. So it does not weigh the time's index,
    // and PostgreSQL, which also has the limit in the text, can keep one plan.
    return select()
        .add(" and entity_id = ? and coalesce(changed_at <= ?, false)", Sql.id(id), time(time))
        .add(database.limits().last(byKey()));
  }

  /** The select of an entity's oldest version. */
  public Sql selectOldest(SmartId id) {
    return select()
        .add(" and entity_id = ?", Sql.id(id))
        .add(RowLimits.orderBy(byKey(), false) + database.limits().first(1));
  }

  /** Runs many such selects in a few statements. Returns what each found, by its index. */
  public Map<Integer, StoredVersion> readEach(List<Sql> selects) {
    Map<Integer, StoredVersion> found = new HashMap<>();
    for (int first = 0; first < selects.size(); first += Sql.CHUNK) {
      Sql sql = new Sql("");
      for (int i = first; i < Math.min(selects.size(), first + Sql.CHUNK); i++) {
        sql.add(i == first ? "" : " union all ")
            .add("select v.*, " + (i - first) + " from (")
            .add(selects.get(i))
            .add(") v");
      }
      int offset = first;
      Jdbc.lookUp(
          session,
          sql,
          row -> found.put(offset + row.getInt(row.getMetaData().getColumnCount()), read(row)));
    }
    return found;
  }

  private List<String> byKey() {
    return database.indexOrder(
        tenants.size() == 1 ? List.of("entity_id", "tenant") : List.of(),
        List.of("version_number"));
  }

  /** The order of versions across entities, as the indexes have it. */
  String[] byTime() {
    return tenants.size() == 1
        ? new String[] {"changed_at", "block_number", "entity_id", "version_number"}
        : new String[] {"changed_at", "block_number", "entity_id", "tenant", "version_number"};
  }

  String name() {
    return name;
  }

  Database database() {
    return database;
  }

  /** A select of whole rows, under the alias {@code h}, that further conditions can follow. */
  Sql select() {
    return select(COLUMNS);
  }

  /** The same, for a select that names many entities. */
  Sql selectByKey(String columns) {
    return source().select(columns, database.primaryKeyHint());
  }

  Sql select(String columns) {
    return source().select(columns, "");
  }

  private VersionQueries.Source source() {
    return new VersionQueries.Source(
        name,
        COLUMNS,
        tenants.isEmpty()
            ? new Sql("h.entity_id not like '" + RollbackMarker.PREFIX + "%'")
            : new Sql("").in("tenant", tenants, Sql::text));
  }

  void query(Sql sql, Jdbc.RowHandler handler) {
    Jdbc.query(session, sql, handler);
  }

  /** Runs a select of a range of times. See {@link SelectBatch#search}. */
  void searchByTime(Sql sql, Jdbc.RowHandler handler) {
    SelectBatch.search(session, sql, handler);
  }

  List<StoredVersion> read(Sql sql) {
    List<StoredVersion> versions = new ArrayList<>();
    Jdbc.lookUp(session, sql, row -> versions.add(read(row)));
    return versions;
  }

  /** Reads the {@link #COLUMNS}. */
  StoredVersion read(ResultSet row) throws SQLException {
    long mark = row.getLong(10);
    return new StoredVersion(
        SmartId.parse(row.getString(1)),
        row.getString(12),
        row.getLong(2),
        new TransactionInfo(
            database.readTime(row, 4), row.getLong(3), row.getString(5), row.getString(6)),
        row.getInt(7),
        VersionAction.of(row.getInt(8)),
        mark,
        mark == 0 ? null : SmartId.parse(row.getString(11)),
        row.getString(9));
  }

  private List<Sql.Parameter> parameters(
      StoredVersion stored, boolean trashed, boolean attributed) {
    TransactionInfo transaction = stored.transaction();
    List<Sql.Parameter> row = new ArrayList<>(13);
    Collections.addAll(
        row,
        Sql.id(stored.id()),
        Sql.text(stored.tenant()),
        Sql.value(stored.number()),
        Sql.text(stored.id().type()),
        Sql.value(transaction.number()),
        time(transaction.at()),
        Sql.value(stored.block()),
        stored.action().parameter(),
        Sql.text(stored.json()));
    if (trashed) {
      row.add(
          (statement, position, options) ->
              statement.setObject(
                  position, stored.mark() == 0 ? null : stored.mark(), Types.BIGINT));
      row.add(Sql.text(Objects.toString(stored.root(), null)));
    }
    if (attributed) {
      row.add(Sql.text(transaction.actor()));
      row.add(Sql.text(transaction.reason()));
    }
    return row;
  }

  /** Rounds down to what the column can hold. */
  public Sql.Parameter time(Instant time) {
    return time(database, time);
  }

  static Sql.Parameter time(Database database, Instant time) {
    return Sql.value(database.timeValue(storable(time)));
  }

  static Instant storable(Instant time) {
    return time.isBefore(EARLIEST)
        ? EARLIEST
        : time.isAfter(LATEST) ? LATEST : time.truncatedTo(ChronoUnit.MICROS);
  }

  static <E extends Enum<E>> E constant(Class<E> type, String name) {
    return Enum.valueOf(type, name.toUpperCase(Locale.ROOT));
  }

  static Sql.Parameter name(Enum<?> constant) {
    return Sql.text(constant.name().toLowerCase(Locale.ROOT));
  }
}
