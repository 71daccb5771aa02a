package dev.smartid.hibernate.internal.feed;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.Tenants;
import dev.smartid.hibernate.internal.schema.Catalog;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * The consumers, and how far each has read. Its columns are a stored format: see docs/storage.md.
 */
public final class ConsumerTable {
  public static final String NAME = "smartid_feed_consumers";
  public static final int MAX_NAME = 100;

  /** The row that holds the last position that has been given. It is no consumer. */
  static final Key END = new Key("", Tenants.SHARED);

  private final String name;
  private final Database database;
  private final SharedSessionContractImplementor session;

  /**
   * Names a consumer.
   *
   * @param tenant the one {@code @TenantId} value that it follows, or {@link Tenants#SHARED} for
   *     all
   */
  record Key(String name, String tenant) {
    /** The tenants whose versions it gets, or none for those of all. */
    List<String> tenants() {
      return tenant.isEmpty() ? List.of() : List.of(Tenants.SHARED, tenant);
    }

    @Override
    public String toString() {
      return tenant.isEmpty() ? name : name + " (" + tenant + ")";
    }
  }

  record Row(Key key, Position position, @Nullable Lease lease) {}

  ConsumerTable(SmartModel model, SharedSessionContractImplementor session) {
    this.name = model.tables().ownName(NAME);
    this.database = model.database();
    this.session = session;
  }

  static boolean exists(SmartModel model, SharedSessionContractImplementor session) {
    return !new Catalog(model, session).columnsOfOwn(NAME).isEmpty();
  }

  List<Row> consumers() {
    return read(select().add(" where consumer <> ''"));
  }

  /** The position up to which every consumer has read, and after which any new one will start. */
  long lowestPosition() {
    return Jdbc.number(session, new Sql("select min(feed_position) from " + name));
  }

  Optional<Row> find(Key key) {
    return find(key, "");
  }

  /** Empty if the row is missing, or another transaction has locked it. */
  Optional<Row> tryLock(Key key) {
    return find(key, database.lockUnlessLocked());
  }

  /** Locks the end of the feed, and returns its position. */
  long lockEnd() {
    if (find(END).isEmpty()) {
      database.insertAbsent(
          session,
          name + " (consumer, tenant, feed_position)",
          NAME,
          List.of(Sql.text(END.name), Sql.text(END.tenant), Sql.value(0L)));
    }
    return find(END, database.clause(RowLock.EXCLUSIVE)).orElseThrow().position.entry();
  }

  void moveEnd(long position) {
    update(new Row(END, new Position(position, null), null));
  }

  void insert(Key key, Position start) {
    Jdbc.update(
        session,
        new Sql("insert into " + name + " (consumer, tenant, feed_position, replay)")
            .values(
                List.of(
                    List.of(
                        Sql.text(key.name),
                        Sql.text(key.tenant),
                        Sql.value(start.entry()),
                        replayOf(start)))));
  }

  void update(Row row) {
    Jdbc.update(session, updateOf(row));
  }

  /**
   * Marks a consumer's locked row. A database may roll a transaction back and silently begin
   * another, which the mark then shows by its absence.
   */
  long beginTurn(Key key) {
    long turn = ThreadLocalRandom.current().nextLong();
    Jdbc.update(
        session, new Sql("update " + name).add(" set turn = ?", Sql.value(turn)).add(where(key)));
    return turn;
  }

  /** Updates the row if it still has that mark, and returns whether it has. */
  boolean endTurn(Row row, long turn) {
    return Jdbc.update(session, updateOf(row).add(" and turn = ?", Sql.value(turn))) > 0;
  }

  private Sql updateOf(Row row) {
    Sql sql =
        new Sql("update " + name)
            .add(
                " set feed_position = ?, replay = ?,",
                Sql.value(row.position.entry()),
                replayOf(row.position));
    Lease lease = row.lease;
    if (lease == null) {
      sql.add(" lease_holder = null, lease_until = null, lease_seconds = null");
    } else {
      sql.add(
          " lease_holder = ?, lease_until = ?, lease_seconds = ?",
          Sql.text(lease.holder()),
          Sql.value(database.timeValue(lease.until())),
          Sql.value(lease.seconds()));
    }
    return sql.add(where(row.key));
  }

  void delete(Key key) {
    Jdbc.update(session, new Sql("delete from " + name).add(where(key)));
  }

  private Optional<Row> find(Key key, String lock) {
    return read(select().add(where(key)).add(lock)).stream().findFirst();
  }

  private static Sql.Parameter replayOf(Position position) {
    return Sql.text(position.replay() == null ? null : position.replay().text());
  }

  private static Sql where(Key key) {
    return new Sql("")
        .add(" where consumer = ? and tenant = ?", Sql.text(key.name), Sql.text(key.tenant));
  }

  private Sql select() {
    return new Sql(
        "select consumer, tenant, feed_position, replay, lease_holder, lease_until, lease_seconds from "
            + name);
  }

  private List<Row> read(Sql select) {
    List<Row> rows = new ArrayList<>();
    Jdbc.lookUp(
        session,
        select,
        row -> {
          String replay = row.getString(4);
          String holder = row.getString(5);
          rows.add(
              new Row(
                  new Key(row.getString(1), row.getString(2)),
                  new Position(row.getLong(3), replay == null ? null : Replay.parse(replay)),
                  holder == null
                      ? null
                      : new Lease(holder, database.readTime(row, 6), row.getLong(7))));
        });
    return rows;
  }
}
