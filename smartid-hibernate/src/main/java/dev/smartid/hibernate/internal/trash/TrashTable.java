package dev.smartid.hibernate.internal.trash;

import dev.smartid.SmartId;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.model.Tenants;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * The trash's record of deletes, with one row for each entity in the trash, as a session's tenant
 * may see it. {@link TrashRecordWriter} writes it. Its columns are a stored format: see
 * docs/storage.md.
 */
public final class TrashTable {
  public static final String NAME = "smartid_trash";

  private static final String COLUMNS =
      "entity_id, tenant, trash_mark, trash_root, changed_at, actor, reason";
  private static final List<String> BY_TIME = List.of("changed_at", "entity_id");

  private final String name;
  private final Database database;
  private final SharedSessionContractImplementor session;
  private final String condition;

  /**
   * The entities of one type that were removed directly, or else by a cascade. The index has each
   * such group in the order of time.
   *
   * @param classNames the classes to list, or none for all
   */
  record Group(SmartType type, List<String> classNames, boolean byCascade) {}

  public TrashTable(SmartModel model, SharedSessionContractImplementor session) {
    this(model, session, null);
  }

  /** A table that is empty unless an SQL condition holds. */
  TrashTable(
      SmartModel model, SharedSessionContractImplementor session, @Nullable String condition) {
    this.name = model.tables().ownName(NAME);
    this.database = model.database();
    this.session = session;
    this.condition = condition == null ? "" : condition + " and ";
  }

  /** A page of one group or more by time, counted from a record if there is one. */
  List<TrashRecord> page(List<Group> groups, @Nullable TrashRecord after, Paging paging) {
    if (groups.size() == 1) {
      return read(page(groups.get(0), after, paging));
    }
    // Not in a derived table, whose result H2 reuses although the limits inside have changed.
    Sql sql = new Sql("");
    String joiner = "(";
    for (Group group : groups) {
      sql.add(joiner).add(page(group, after, paging.fromStart())).add(")");
      joiner = " union all (";
    }
    return read(sql.add(database.limits().page(paging, BY_TIME)));
  }

  private Sql page(Group group, @Nullable TrashRecord after, Paging paging) {
    Sql sql =
        select()
            .add("entity_type = ?", Sql.text(group.type.name()))
            .add(" and by_cascade = " + (group.byCascade ? 1 : 0));
    List<String> order = BY_TIME;
    String tenant = Tenants.scope(session, group.type);
    if (tenant != null) {
      sql.add(" and tenant = ?", Sql.text(tenant));
      order = database.indexOrder(List.of("entity_type", "tenant", "by_cascade"), BY_TIME);
    }
    if (!group.classNames.isEmpty()) {
      sql.add(" and ").in("entity_class", group.classNames, Sql::text);
    }
    if (after != null) {
      List<Sql.Parameter> last =
          List.of(Sql.value(database.timeValue(after.at())), Sql.id(after.id()));
      sql.add(" and ").add(database.after(paging.newestFirst(), BY_TIME, last));
    }
    return sql.add(database.limits().page(paging, order));
  }

  /** The entities that some deletes took, in the order of their ids. */
  public List<TrashRecord> takenBy(Collection<Long> marks, RowLock lock) {
    List<String> tenants = Tenants.scopes(session);
    List<TrashRecord> taken = new ArrayList<>();
    for (List<Long> chunk : Sql.chunks(marks)) {
      Sql sql = select().in("trash_mark", chunk, Sql::value);
      if (!tenants.isEmpty()) {
        sql.add(" and ").in("tenant", tenants, Sql::text);
      }
      taken.addAll(read(sql.add(database.clause(lock))));
    }
    taken.sort(Comparator.comparing(TrashRecord::id));
    return taken;
  }

  /** For maintenance: how many entities each of some deletes took, in any tenant. */
  public Map<Long, Long> sizesOf(List<Long> marks) {
    Map<Long, Long> sizes = new HashMap<>();
    for (List<Long> chunk : Sql.chunks(marks)) {
      Jdbc.lookUp(
          session,
          new Sql("select trash_mark, count(*) from " + name + " where ")
              .in("trash_mark", chunk, Sql::value)
              .add(" group by trash_mark"),
          row -> sizes.put(row.getLong(1), row.getLong(2)));
    }
    return sizes;
  }

  /**
   * For maintenance: the first records of any tenant from an id on. With no upper bound, PostgreSQL
   * walks the primary key even before it has statistics.
   */
  public List<TrashRecord> startingAt(String id, int limit) {
    return read(
        select()
            .add("entity_id >= ?", Sql.text(id))
            .add(" order by entity_id" + database.limits().first(limit)));
  }

  /** For maintenance: the records of some entities, in any tenant. */
  public List<TrashRecord> of(Collection<SmartId> ids) {
    return Sql.chunks(ids).stream()
        .flatMap(chunk -> read(select().in("entity_id", chunk, Sql::id)).stream())
        .toList();
  }

  /** For maintenance: deletes the records of entities whose rows the transaction has locked. */
  public void delete(List<TrashRecord> records) {
    Jdbc.batch(
        session,
        "delete from " + name + " where entity_id = ? and tenant = ?",
        records.stream().map(one -> List.of(Sql.id(one.id()), Sql.text(one.tenant()))).toList());
  }

  private Sql select() {
    return new Sql("select " + COLUMNS + " from " + name + " where " + condition);
  }

  private List<TrashRecord> read(Sql sql) {
    List<TrashRecord> records = new ArrayList<>();
    Jdbc.lookUp(
        session,
        sql,
        row ->
            records.add(
                new TrashRecord(
                    SmartId.parse(row.getString(1)),
                    row.getString(2),
                    row.getLong(3),
                    SmartId.parse(row.getString(4)),
                    database.readTime(row, 5),
                    row.getString(6),
                    row.getString(7))));
    return records;
  }
}
