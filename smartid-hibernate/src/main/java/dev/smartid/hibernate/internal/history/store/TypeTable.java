package dev.smartid.hibernate.internal.history.store;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.model.SmartModel;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * The time from which each type's history is complete. Its columns are a stored format: see
 * docs/storage.md.
 */
public final class TypeTable {
  public static final String NAME = "smartid_types";

  private final SharedSessionContractImplementor session;
  private final Database database;
  private final String name;

  public TypeTable(SmartModel model, SharedSessionContractImplementor session) {
    this.session = session;
    this.database = model.database();
    this.name = model.tables().ownName(NAME);
  }

  /** Gives a time to those of some types that have none. If all have one, it only reads. */
  public void addAbsent(Collection<String> types, Instant completeFrom) {
    Set<String> absent = new TreeSet<>(types); // sorted, so that two nodes do not deadlock
    Jdbc.lookUp(
        session,
        new Sql("select entity_type from " + name),
        row -> absent.remove(row.getString(1)));
    Sql.chunks(absent).forEach(chunk -> insertAbsent(chunk, completeFrom));
  }

  /** The time of each type that has one. */
  public Map<String, Instant> times() {
    Map<String, Instant> times = new HashMap<>();
    Jdbc.lookUp(
        session,
        new Sql("select entity_type, complete_from from " + name),
        row -> times.put(row.getString(1), database.readTime(row, 2)));
    return times;
  }

  /** Takes the time from types that keep no history any more, so that it begins anew if they do. */
  public void remove(Collection<String> types) {
    for (List<String> chunk : Sql.chunks(types)) {
      List<List<Sql.Parameter>> present = new ArrayList<>();
      Jdbc.lookUp(
          session,
          new Sql("select entity_type from " + name + " where ")
              .in("entity_type", chunk, Sql::text),
          row -> present.add(List.of(Sql.text(row.getString(1)))));
      Jdbc.batch(session, "delete from " + name + " where entity_type = ?", present);
    }
  }

  /** Records that a type's history lacks versions before a time. It never lowers the time. */
  public void raise(String type, Instant completeFrom) {
    Sql update =
        new Sql("update " + name + " set complete_from =")
            .add(" case when complete_from < ?", time(completeFrom))
            .add(" then ? else complete_from end", time(completeFrom))
            .add(" where entity_type = ?", Sql.text(type));
    if (Jdbc.update(session, update) == 0 && insertAbsent(List.of(type), completeFrom) == 0) {
      Jdbc.update(session, update); // another node may just have added the type
    }
  }

  /** Records that a type's history has gained earlier versions. It never raises the time. */
  public void lower(String type, Instant completeFrom) {
    Jdbc.update(
        session,
        new Sql("update " + name)
            .add(" set complete_from = ?", time(completeFrom))
            .add(
                " where entity_type = ? and complete_from > ?",
                Sql.text(type),
                time(completeFrom)));
  }

  private int insertAbsent(List<String> types, Instant completeFrom) {
    return database.insertAllAbsent(
        session,
        name + " (entity_type, complete_from)",
        types.stream().map(type -> List.of(Sql.text(type), time(completeFrom))).toList());
  }

  private Sql.Parameter time(Instant time) {
    return Sql.value(database.timeValue(time.truncatedTo(ChronoUnit.MICROS)));
  }
}
