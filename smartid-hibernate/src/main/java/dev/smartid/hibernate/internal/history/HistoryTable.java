package dev.smartid.hibernate.internal.history;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartPersister;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.sql.Jdbc;
import dev.smartid.hibernate.internal.sql.RowLock;
import dev.smartid.hibernate.internal.sql.Sql;
import dev.smartid.hibernate.internal.sql.SqlFlavor;
import java.sql.Types;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.hibernate.boot.model.naming.Identifier;
import org.hibernate.boot.model.relational.QualifiedTableName;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** The SQL of the history table. Its columns are a stored format: see docs/storage.md. */
public final class HistoryTable {
  public static final String NAME = "smartid_history";
  public static final int MAX_ACTOR = 255;
  public static final int MAX_REASON = 2000;

  private static final String COLUMNS =
      "entity_id, version_number, change_id, changed_at, actor, reason, status, kind, state, trash_mark, trash_root";

  /** The tenant of every row, as entities with a tenant column are refused. */
  private static final String TENANT = "tenant = ''";

  private final String table;
  private final SqlFlavor flavor;

  public HistoryTable(SmartModel model) {
    this.table =
        model
            .factory()
            .getSqlStringGenerationContext()
            .format(new QualifiedTableName(null, null, Identifier.toIdentifier(NAME)));
    this.flavor = model.flavor();
  }

  void insert(SharedSessionContractImplementor session, List<StoredVersion> versions) {
    Jdbc.batch(
        session,
        "insert into "
            + table
            + " ("
            + COLUMNS
            + ", entity_type, tenant) values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        versions.stream().map(this::parameters).toList());
  }

  /** Takes back versions that the running transaction has written. */
  void delete(SharedSessionContractImplementor session, List<StoredVersion> versions) {
    Jdbc.batch(
        session,
        "delete from " + table + " where entity_id = ? and " + TENANT + " and version_number = ?",
        versions.stream()
            .map(stored -> List.of(id(stored.id()), Sql.value(stored.number())))
            .toList());
  }

  /** Rewrites who and why in the versions that the running transaction has written. */
  void attribute(SharedSessionContractImplementor session, Commit commit) {
    Jdbc.update(
        session,
        new Sql("update " + table)
            .add(" set actor = ?, reason = ?", text(commit.actor()), text(commit.reason()))
            .add(
                " where change_id = ? and kind <> ?",
                text(commit.change()),
                name(EntityVersion.Kind.BASELINE)));
  }

  /** Reads one given version of each entity, where it exists. */
  Map<SmartId, StoredVersion> byNumber(
      SharedSessionContractImplementor session, Map<SmartId, Long> numbers, RowLock lock) {
    Map<SmartId, StoredVersion> found = new HashMap<>();
    for (List<SmartId> chunk : Sql.chunks(numbers.keySet())) {
      Sql sql = new Sql("");
      String union = "";
      for (Map.Entry<Long, List<SmartId>> group :
          chunk.stream().collect(groupingBy(id -> requireNonNull(numbers.get(id)))).entrySet()) {
        sql.add(union + select())
            .in("entity_id", group.getValue(), HistoryTable::id)
            .add(" and version_number = ?", Sql.value(group.getKey()));
        union = " union all ";
      }
      query(session, sql.add(flavor.clause(lock)))
          .forEach(stored -> found.put(stored.id(), stored));
    }
    return found;
  }

  /** Reads the last version of each entity that has one. */
  Map<SmartId, StoredVersion> latest(SharedSessionContractImplementor session, List<SmartId> ids) {
    Map<SmartId, Long> numbers = new HashMap<>();
    for (List<SmartId> chunk : Sql.chunks(ids)) {
      Sql sql =
          new Sql(
                  "select entity_id, max(version_number) from "
                      + table
                      + " where "
                      + TENANT
                      + " and ")
              .in("entity_id", chunk, HistoryTable::id)
              .add(" group by entity_id");
      Jdbc.query(session, sql, row -> numbers.put(SmartId.parse(row.getString(1)), row.getLong(2)));
    }
    return byNumber(session, numbers, RowLock.NONE);
  }

  List<StoredVersion> versions(
      SharedSessionContractImplementor session, SmartId id, Paging paging) {
    return query(
        session, page(new Sql(select()).add("entity_id = ?", id(id)), paging, "version_number"));
  }

  /** The highest version whose time is not later. */
  Optional<StoredVersion> asOf(SharedSessionContractImplementor session, SmartId id, Instant time) {
    Sql sql = new Sql(select()).add("entity_id = ? and changed_at <= ?", id(id), time(time));
    return query(session, page(sql, Paging.newest(1), "version_number")).stream().findFirst();
  }

  /**
   * The entities of a type with a version, not later than a time, whose document contains a text.
   */
  Set<SmartId> mentioning(
      SharedSessionContractImplementor session, SmartType type, String fragment, Instant time) {
    Sql sql =
        new Sql("select distinct entity_id from " + table + " where " + TENANT)
            .add(" and entity_type = ? and changed_at <= ?", text(type.name()), time(time))
            .add(" and state like ? escape '!'", text("%" + literally(fragment) + "%"));
    Set<SmartId> ids = new TreeSet<>();
    Jdbc.query(session, sql, row -> ids.add(SmartId.parse(row.getString(1))));
    return ids;
  }

  /**
   * What a delete took, each with the entity that it removed. Some may have left the trash since.
   */
  public Map<SmartId, SmartId> takenBy(
      SharedSessionContractImplementor session, long mark, RowLock lock) {
    Sql sql =
        new Sql("select entity_id, trash_root from " + table + " where " + TENANT)
            .add(" and trash_mark = ?", Sql.value(mark))
            .add(flavor.clause(lock));
    Map<SmartId, SmartId> roots = new TreeMap<>();
    Jdbc.query(
        session,
        sql,
        row -> roots.put(SmartId.parse(row.getString(1)), SmartId.parse(row.getString(2))));
    return roots;
  }

  /** For each of these deletes, the entities whose last version still has its mark. */
  public Map<Long, List<SmartId>> stillTakenBy(
      SharedSessionContractImplementor session, Set<Long> marks) {
    Map<Long, List<SmartId>> taken = new HashMap<>();
    for (List<Long> chunk : Sql.chunks(marks)) {
      Sql sql =
          new Sql("select trash_mark, entity_id from " + table + " h where " + TENANT + " and ")
              .in("trash_mark", chunk, Sql::value)
              .add(isLast() + " order by entity_id");
      Jdbc.query(
          session,
          sql,
          row ->
              taken
                  .computeIfAbsent(row.getLong(1), mark -> new ArrayList<>())
                  .add(SmartId.parse(row.getString(2))));
    }
    return taken;
  }

  /** The last versions of the trashed entities of a class and its subclasses, by time. */
  public List<StoredVersion> trashed(
      SharedSessionContractImplementor session,
      SmartType type,
      EntityPersister entity,
      Paging paging) {
    Sql sql =
        new Sql(select())
            .add(
                "entity_type = ? and status = ?",
                text(type.name()),
                name(EntityVersion.Status.TRASHED));
    if (entity.getSuperMappingType() != null) {
      String joiner = " and (";
      for (EntityPersister subclass : EntityTables.classesOf(entity)) {
        String start =
            "{"
                + Json.write(Shape.ENTITY)
                + ":"
                + Json.write(((SmartPersister) subclass).jpaName());
        sql.add(joiner + "state like ? escape '!'", text(literally(start) + "%"));
        joiner = " or ";
      }
      sql.add(")");
    }
    return query(session, page(sql.add(isLast()), paging, "changed_at", "entity_id"));
  }

  private String select() {
    return "select " + COLUMNS + " from " + table + " h where " + TENANT + " and ";
  }

  private String isLast() {
    return " and not exists (select 1 from "
        + table
        + " n where n.entity_id = h.entity_id and n.tenant = h.tenant and n.version_number > h.version_number)";
  }

  private static Sql page(Sql sql, Paging paging, String... order) {
    String direction = paging.newestFirst() ? " desc" : "";
    return sql.add(" order by " + String.join(direction + ", ", order) + direction)
        .add(" limit ? offset ?", Sql.value(paging.limit()), Sql.value(paging.offset()));
  }

  private List<StoredVersion> query(SharedSessionContractImplementor session, Sql sql) {
    List<StoredVersion> versions = new ArrayList<>();
    Jdbc.query(
        session,
        sql,
        row -> {
          EntityVersion version =
              new EntityVersion(
                  SmartId.parse(row.getString(1)),
                  row.getLong(2),
                  row.getString(3),
                  flavor.readTime(row, 4),
                  row.getString(5),
                  row.getString(6),
                  EntityVersion.Status.valueOf(row.getString(7).toUpperCase(Locale.ROOT)),
                  EntityVersion.Kind.valueOf(row.getString(8).toUpperCase(Locale.ROOT)),
                  row.getString(9));
          long mark = row.getLong(10);
          versions.add(
              new StoredVersion(
                  version, mark, mark == 0 ? null : SmartId.parse(row.getString(11))));
        });
    return versions;
  }

  private List<Sql.Parameter> parameters(StoredVersion stored) {
    EntityVersion version = stored.version();
    return List.of(
        id(version.id()),
        Sql.value(version.number()),
        text(version.change()),
        time(version.at()),
        text(version.actor()),
        text(version.reason()),
        name(version.status()),
        name(version.kind()),
        text(version.json()),
        (statement, position, options) ->
            statement.setObject(position, stored.mark() == 0 ? null : stored.mark(), Types.BIGINT),
        text(Objects.toString(stored.root(), null)),
        text(version.id().type()),
        text(""));
  }

  private Sql.Parameter time(Instant time) {
    return Sql.value(flavor.timeValue(time));
  }

  private static Sql.Parameter id(SmartId id) {
    return text(id.toString());
  }

  private static Sql.Parameter name(Enum<?> constant) {
    return text(constant.name().toLowerCase(Locale.ROOT));
  }

  private static Sql.Parameter text(@Nullable String text) {
    return (statement, position, options) -> statement.setString(position, text);
  }

  /** Escapes text for a {@code like} pattern. */
  private static String literally(String text) {
    return text.replaceAll("[!%_]", "!$0");
  }
}
