package dev.smartid.hibernate.internal.deletes;

import static java.util.stream.Collectors.joining;

import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.schema.Catalog;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * The rows that a chain of foreign keys leads to, from some rows of one table. They are selected by
 * joins, as the tables on the way need not be mapped.
 *
 * @param keys as many as fit a statement
 */
record ReachedRows(KeyColumns start, List<Object> keys, List<Catalog.ForeignKey> path) {

  private static final int MAX_DEPTH = 15;

  ReachedRows through(Catalog.ForeignKey key) {
    return new ReachedRows(start, keys, Stream.concat(path.stream(), Stream.of(key)).toList());
  }

  String table() {
    return path.isEmpty() ? start.table() : path.get(path.size() - 1).table();
  }

  /** The distinct values that the rows have in some columns, but for null. */
  List<Object> select(SharedSessionContractImplementor session, KeyColumns columns, String lock) {
    return select(session, columns, alias(), lock);
  }

  private List<Object> select(
      SharedSessionContractImplementor session, KeyColumns columns, String alias, String lock) {
    Set<Object> values = new LinkedHashSet<>();
    Jdbc.query(
        session,
        new Sql("select " + columns.list(alias) + from() + " where ")
            .add(start.in("t0", keys))
            .add(lock),
        row -> Optional.ofNullable(columns.read(row, 1, session)).ifPresent(values::add));
    return List.copyOf(values);
  }

  /**
   * Whether any rows are left, after a cycle of foreign keys. Rows that refer to each other are
   * given up at the depth at which InnoDB refuses a cascade.
   */
  boolean existAfterCycle(SharedSessionContractImplementor session) {
    return path.size() <= MAX_DEPTH && !select(session, start, "t0", "").isEmpty();
  }

  /** For each key at the start, one trashed entity that has its data among the rows. */
  Map<Object, RowRef> trashed(SharedSessionContractImplementor session, ForeignKeys.Owner owner) {
    SmartType type = owner.type();
    Map<Object, RowRef> found = new HashMap<>();
    Jdbc.query(
        session,
        new Sql("select " + start.list("t0") + ", " + type.key().list("m") + from())
            .add(" join " + type.source() + " m on " + type.key().joins("m", owner.key(), alias()))
            .add(" where m." + HiddenColumns.MARK + " <> 0 and ")
            .add(start.in("t0", keys)),
        row ->
            found.putIfAbsent(
                Objects.requireNonNull(start.read(row, 1, session)),
                type.row(Objects.requireNonNull(type.key().read(row, 1 + start.size(), session)))));
    return found;
  }

  private String alias() {
    return "t" + path.size();
  }

  private String from() {
    StringBuilder from = new StringBuilder(" from " + start.table() + " t0");
    for (int step = 0; step < path.size(); step++) {
      Catalog.ForeignKey key = path.get(step);
      String referring = "t" + (step + 1) + ".";
      String referenced = "t" + step + ".";
      from.append(" join " + key.table() + " t" + (step + 1) + " on ")
          .append(
              IntStream.range(0, key.columns().size())
                  .mapToObj(
                      i ->
                          referring
                              + key.columns().get(i)
                              + " = "
                              + referenced
                              + key.referenced().get(i))
                  .collect(joining(" and ")));
    }
    return from.toString();
  }
}
