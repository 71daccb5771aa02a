package dev.smartid.hibernate.internal.upgrade;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.model.SmartModel;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * The table in which an upgrade keeps its {@link Position}, and a count for each time that has more
 * than one block of versions. It exists only from the upgrade's DDL to its cleanup.
 */
final class UpgradeTable {
  static final String NAME = "smartid_upgrade";
  private static final String POSITION = "position";

  private final SharedSessionContractImplementor session;
  private final Database database;
  private final String name;
  private final String into;

  UpgradeTable(SmartModel model, SharedSessionContractImplementor session) {
    this.session = session;
    this.database = model.database();
    this.name = model.tables().ownName(NAME);
    this.into = name + " (item, content)";
  }

  /**
   * The DDL. An empty history, as where all migrations run on a new database, is finished at once.
   */
  List<String> create(String history) {
    return List.of(
        "create table %s (item varchar(40) not null, content %s not null, primary key (item))%s"
            .formatted(
                name,
                database.documentType(),
                session.getJdbcServices().getDialect().getTableTypeString()),
        "insert into %s select '%s', '%s' from (select 1 as n) one_row where not exists (select 1 from %s)"
            .formatted(into, POSITION, Position.FINISHED.text(), history),
        "insert into %s select '%s', '%s' from (select 1 as n) one_row where exists (select 1 from %s)"
            .formatted(into, POSITION, Position.START.text(), history));
  }

  /**
   * DDL that fails, with the remedy as the name of a constraint, before the upgrade has finished.
   */
  List<String> failUnlessFinished() {
    String alter = "alter table if exists " + name;
    String constraint = "smartid_call_upgrade_first";
    return List.of(
        alter + " drop constraint if exists " + constraint,
        "%s add constraint %s check (item <> '%s' or content = '%s')"
            .formatted(alter, constraint, POSITION, Position.FINISHED.text()));
  }

  String drop() {
    return "drop table if exists " + name;
  }

  boolean isFinished() {
    return position().equals(Position.FINISHED);
  }

  Position position() {
    return read(RowLock.NONE).orElse(Position.START);
  }

  /** Locks the position until the transaction ends, so that several nodes take turns. */
  Position lockPosition() {
    return read(RowLock.EXCLUSIVE)
        .orElseGet(
            () -> { // the DDL has stopped before its insert
              database.insertAbsent(
                  session,
                  into,
                  POSITION,
                  List.of(Sql.text(POSITION), Sql.text(Position.START.text())));
              return read(RowLock.EXCLUSIVE).orElseThrow();
            });
  }

  void save(Position position) {
    update(Map.of(POSITION, position.text()));
  }

  /** Starts a count at 0 for each of some times. */
  void addCounts(Collection<Instant> times) {
    for (List<Instant> chunk : Sql.chunks(times)) {
      database.insertAllAbsent(
          session,
          into,
          chunk.stream().map(time -> List.of(Sql.text(time.toString()), Sql.text("0"))).toList());
    }
  }

  /** The counts of those of some times that have one. */
  Map<Instant, Long> counts(Collection<Instant> times) {
    Map<Instant, Long> counts = new HashMap<>();
    for (List<Instant> chunk : Sql.chunks(times)) {
      Jdbc.lookUp(
          session,
          new Sql("select item, content from " + name + " where ")
              .in("item", chunk, time -> Sql.text(time.toString())),
          row -> counts.put(Instant.parse(row.getString(1)), Long.parseLong(row.getString(2))));
    }
    return counts;
  }

  void saveCounts(Map<Instant, Long> counts) {
    Map<String, String> contents = new HashMap<>();
    counts.forEach((time, count) -> contents.put(time.toString(), count.toString()));
    update(contents);
  }

  private Optional<Position> read(RowLock lock) {
    List<String> found = new ArrayList<>();
    Jdbc.lookUp(
        session,
        new Sql("select content from " + name)
            .add(" where item = ?" + database.clause(lock), Sql.text(POSITION)),
        row -> found.add(row.getString(1)));
    return found.stream().findFirst().map(Position::new);
  }

  private void update(Map<String, String> contents) {
    Jdbc.batch(
        session,
        "update " + name + " set content = ? where item = ?",
        contents.entrySet().stream()
            .map(item -> List.of(Sql.text(item.getValue()), Sql.text(item.getKey())))
            .toList());
  }
}
