package dev.smartid.hibernate.internal.history;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.internal.model.Placeholders;
import dev.smartid.hibernate.internal.sql.Jdbc;
import dev.smartid.hibernate.internal.sql.RowLock;
import dev.smartid.hibernate.internal.sql.Sql;
import dev.smartid.hibernate.internal.sql.SqlFlavor;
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
import java.util.function.Function;
import java.util.stream.Collectors;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * The rows of the history table, as one tenant may see them. Its columns are a stored format: see
 * docs/storage.md.
 */
public final class HistoryTable {
  public static final String NAME = Placeholders.HISTORY_TABLE;
  public static final int MAX_ACTOR = 255;
  public static final int MAX_REASON = 2000;

  private static final String COLUMNS =
      "entity_id, version_number, change_id, changed_at, actor, reason, status, kind, state, trash_mark, trash_root, tenant";

  /** The times that every database can compare. */
  private static final Instant EARLIEST = Instant.parse("1600-01-01T00:00:00Z");

  private static final Instant LATEST = Instant.parse("9999-12-30T00:00:00Z");

  private final String name;
  private final SqlFlavor flavor;
  private final SharedSessionContractImplementor session;
  private final List<String> tenants;

  /** Takes the tenants whose rows are seen, or none for those of all. */
  HistoryTable(
      String name,
      SqlFlavor flavor,
      SharedSessionContractImplementor session,
      List<String> tenants) {
    this.name = name;
    this.flavor = flavor;
    this.session = session;
    this.tenants = tenants;
  }

  /** The queries that look across entities. */
  public HistorySearch search() {
    return new HistorySearch(this);
  }

  /**
   * Leaves out the columns that are null in every version, as MariaDB pays for each that it parses.
   */
  void insert(List<StoredVersion> versions) {
    boolean trashed = false;
    boolean attributed = false;
    for (StoredVersion stored : versions) {
      trashed |= stored.mark() != 0;
      attributed |= stored.version().actor() != null || stored.version().reason() != null;
    }
    List<List<Sql.Parameter>> rows = new ArrayList<>(versions.size());
    for (StoredVersion stored : versions) {
      rows.add(parameters(stored, trashed, attributed));
    }
    Jdbc.batch(
        session,
        "insert into "
            + name
            + " (entity_id, tenant, version_number, entity_type, change_id, changed_at, status, kind, state"
            + (trashed ? ", trash_mark, trash_root" : "")
            + (attributed ? ", actor, reason" : "")
            + ") values (?,?,?,?,?,?,?,?,?"
            + (trashed ? ",?,?" : "")
            + (attributed ? ",?,?)" : ")"),
        rows);
  }

  /** Whether an entity has a version. MariaDB answers a {@code max} without running a query. */
  boolean hasVersion(SmartId id) {
    boolean[] found = {false};
    Jdbc.lookUp(
        session,
        select("max(version_number)").add(" and entity_id = ?", Sql.id(id)),
        row -> found[0] = row.getString(1) != null);
    return found[0];
  }

  /** Takes back versions that the running transaction has written. */
  void delete(Collection<StoredVersion> versions) {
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
  void restamp(Commit from, Commit to) {
    TextLog keys = new TextLog();
    // By primary key, as a write through another index would lock gaps on MariaDB.
    query(
        new Sql("select entity_id, tenant, version_number from " + name)
            .add(
                " where changed_at = ? and change_id = ? and kind <> ?",
                time(from.at()),
                Sql.text(from.change()),
                name(EntityVersion.Kind.BASELINE)),
        row ->
            keys.add(
                row.getString(1)
                    + " "
                    + URLEncoder.encode(row.getString(2), StandardCharsets.UTF_8)
                    + " "
                    + row.getLong(3)));
    keys.forEachBlock(
        lines ->
            Jdbc.batch(
                session,
                "update "
                    + name
                    + " set changed_at = ?, change_id = ?, actor = ?, reason = ? where entity_id = ? and tenant = ? and version_number = ?",
                lines.stream()
                    .map(line -> line.split(" ", -1))
                    .map(
                        key ->
                            List.of(
                                time(to.at()),
                                Sql.text(to.change()),
                                Sql.text(to.actor()),
                                Sql.text(to.reason()),
                                Sql.text(key[0]),
                                Sql.text(URLDecoder.decode(key[1], StandardCharsets.UTF_8)),
                                Sql.value(Long.parseLong(key[2]))))
                    .toList()));
  }

  /** Reads one given version of each entity, where it exists. */
  Map<SmartId, StoredVersion> byNumber(Map<SmartId, Long> numbers, RowLock lock) {
    return lookUp(numbers, "=", lock);
  }

  /** Reads the last version of each entity, if it has at least the given number. */
  Map<SmartId, StoredVersion> lastFrom(Map<SmartId, Long> numbers) {
    return lookUp(numbers, ">=", RowLock.NONE);
  }

  private Map<SmartId, StoredVersion> lookUp(
      Map<SmartId, Long> numbers, String comparison, RowLock lock) {
    Map<SmartId, StoredVersion> found = new HashMap<>();
    for (List<SmartId> chunk : Sql.chunks(numbers.keySet())) {

      Sql sql = new Sql("");
      if (flavor.looksUpLaterally() && chunk.size() > 1) {
        sql.add(
            lateral(
                chunk,
                numbers::get,
                " and version_number " + comparison + " w.n order by version_number desc limit 1"));
      } else {
        String union = "";
        for (Map.Entry<Long, List<SmartId>> group :
            chunk.stream().collect(groupingBy(id -> requireNonNull(numbers.get(id)))).entrySet()) {
          String number =
              group.getValue().size() > 1 ? flavor.besideList("version_number") : "version_number";
          sql.add(union)
              .add(select())
              .add(" and ")
              .in("entity_id", group.getValue(), Sql::id)
              .add(" and " + number + " " + comparison + " ?", Sql.value(group.getKey()));
          union = " union all ";
        }
      }
      for (StoredVersion stored : read(sql.add(flavor.clause(lock)))) {
        found.merge(stored.id(), stored, StoredVersion::later);
      }
    }
    return found;
  }

  Optional<StoredVersion> version(SmartId id, long number) {
    return Optional.ofNullable(byNumber(Map.of(id, number), RowLock.NONE).get(id));
  }

  /** Reads the last version of each entity that has one. */
  Map<SmartId, StoredVersion> latest(List<SmartId> ids) {
    if (flavor.looksUpLaterally()) {
      return Sql.chunks(ids).stream()
          .flatMap(
              chunk ->
                  read(lateral(chunk, id -> 0L, " order by version_number desc limit 1")).stream())
          .collect(Collectors.toMap(StoredVersion::id, stored -> stored));
    }
    Map<SmartId, Long> numbers = new HashMap<>();
    for (List<SmartId> chunk : Sql.chunks(ids)) {
      query(
          select("entity_id, max(version_number)")
              .add(" and ")
              .in("entity_id", chunk, Sql::id)
              .add(" group by entity_id"),
          row -> numbers.put(SmartId.parse(row.getString(1)), row.getLong(2)));
    }
    return byNumber(numbers, RowLock.NONE);
  }

  /** One lookup for each id, which has its number as {@code w.n}. */
  private Sql lateral(
      List<SmartId> ids, Function<SmartId, @Nullable Long> numbers, String condition) {
    return new Sql("select v.* from unnest(")
        .add(
            "cast(? as varchar array), cast(? as bigint array)) w (id, n)",
            Sql.value(ids.stream().map(SmartId::toString).toArray(String[]::new)),
            Sql.value(ids.stream().map(numbers).toArray(Long[]::new)))
        .add(" cross join lateral (")
        .add(select())
        .add(" and entity_id = w.id" + condition + ") v");
  }

  List<StoredVersion> versions(SmartId id, Paging paging) {
    return read(select().add(" and entity_id = ?", Sql.id(id)).page(paging, byKey()));
  }

  /** The highest version whose time is not later. */
  Optional<StoredVersion> asOf(SmartId id, Instant time) {
    // A planner cannot see the time through the coalesce. So it does not weigh the time's index,
    // and PostgreSQL, which also has the limit in the text, can keep one plan.
    return read(
            select()
                .add(
                    " and entity_id = ? and coalesce(changed_at <= ?, false)",
                    Sql.id(id),
                    time(time))
                .last(byKey()))
        .stream()
        .findFirst();
  }

  private String[] byKey() {
    return tenants.size() == 1 && flavor.ordersByFixedColumns()
        ? new String[] {"entity_id", "tenant", "version_number"}
        : new String[] {"version_number"};
  }

  /** The order of versions across entities, as the indexes have it. */
  String[] byTime() {
    return tenants.size() == 1
        ? new String[] {"changed_at", "entity_id", "version_number"}
        : new String[] {"changed_at", "entity_id", "tenant", "version_number"};
  }

  String name() {
    return name;
  }

  SqlFlavor flavor() {
    return flavor;
  }

  /** A select of whole rows, under the alias {@code h}, that further conditions can follow. */
  Sql select() {
    return select(COLUMNS);
  }

  Sql select(String columns) {
    Sql sql = new Sql("select " + columns + " from " + name + " h where ");
    return tenants.isEmpty() ? sql.add("1 = 1") : sql.in("tenant", tenants, Sql::text);
  }

  /** Adds to a {@link #select} the condition that a row is the last version of its entity. */
  String isLast() {
    return " and not exists (select 1 from "
        + name
        + " n where n.entity_id = h.entity_id and n.tenant = h.tenant and n.version_number > h.version_number)";
  }

  void query(Sql sql, Jdbc.RowHandler handler) {
    Jdbc.query(session, sql, handler);
  }

  List<StoredVersion> read(Sql sql) {
    List<StoredVersion> versions = new ArrayList<>();
    Jdbc.lookUp(session, sql, row -> versions.add(read(row)));
    return versions;
  }

  /** Reads the {@link #COLUMNS}. */
  private StoredVersion read(ResultSet row) throws SQLException {
    EntityVersion version =
        new EntityVersion(
            SmartId.parse(row.getString(1)),
            row.getLong(2),
            row.getString(3),
            flavor.readTime(row, 4),
            row.getString(5),
            row.getString(6),
            constant(EntityVersion.Status.class, row.getString(7)),
            constant(EntityVersion.Kind.class, row.getString(8)),
            row.getString(9));
    long mark = row.getLong(10);
    return new StoredVersion(
        version, row.getString(12), mark, mark == 0 ? null : SmartId.parse(row.getString(11)));
  }

  private List<Sql.Parameter> parameters(
      StoredVersion stored, boolean trashed, boolean attributed) {
    EntityVersion version = stored.version();
    List<Sql.Parameter> row = new ArrayList<>(13);
    Collections.addAll(
        row,
        Sql.id(version.id()),
        Sql.text(stored.tenant()),
        Sql.value(version.number()),
        Sql.text(version.id().type()),
        Sql.text(version.change()),
        time(version.at()),
        name(version.status()),
        name(version.kind()),
        Sql.text(version.json()));
    if (trashed) {
      row.add(
          (statement, position, options) ->
              statement.setObject(
                  position, stored.mark() == 0 ? null : stored.mark(), Types.BIGINT));
      row.add(Sql.text(Objects.toString(stored.root(), null)));
    }
    if (attributed) {
      row.add(Sql.text(version.actor()));
      row.add(Sql.text(version.reason()));
    }
    return row;
  }

  /** Rounds down to what the column can hold. */
  Sql.Parameter time(Instant time) {
    return Sql.value(
        flavor.timeValue(
            time.isBefore(EARLIEST)
                ? EARLIEST
                : time.isAfter(LATEST) ? LATEST : time.truncatedTo(ChronoUnit.MICROS)));
  }

  static <E extends Enum<E>> E constant(Class<E> type, String name) {
    return Enum.valueOf(type, name.toUpperCase(Locale.ROOT));
  }

  static Sql.Parameter name(Enum<?> constant) {
    return Sql.text(constant.name().toLowerCase(Locale.ROOT));
  }
}
