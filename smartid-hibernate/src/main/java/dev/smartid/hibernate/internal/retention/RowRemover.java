package dev.smartid.hibernate.internal.retention;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.schema.Catalog;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.collection.CollectionPersister;

/**
 * Deletes locked rows of one unit from all their tables, in an order that the foreign keys allow.
 * Nothing else may refer to them.
 */
final class RowRemover {
  private final SmartModel model;
  private final SharedSessionContractImplementor session;
  private final Set<RowRef> rows;
  private final Map<RowRef, List<ReferringRow>> ties = new HashMap<>();

  /** Takes the references among the rows. */
  RowRemover(
      SmartModel model,
      SharedSessionContractImplementor session,
      Set<RowRef> rows,
      List<ReferringRow> references) {
    this.model = model;
    this.session = session;
    this.rows = rows;
    for (ReferringRow reference : references) {
      RowRef referrer = reference.referrer();
      if (reference.reference() instanceof ReferencePath.Key key
          && key.constrained()
          && !key.referencing().collection()
          && referrer != null
          && rows.contains(referrer)
          && rows.contains(reference.target())) {
        ties.computeIfAbsent(referrer, absent -> new ArrayList<>()).add(reference);
      }
    }
  }

  void remove() {
    RowRef.keysByType(rows).forEach(this::emptyCollections);
    untie();

    Map<RowRef, Integer> depths = new HashMap<>();
    Map<Integer, List<List<RowRef>>> layers = new TreeMap<>();
    for (List<RowRef> cycle : ReferenceCycles.of(rows, this::targetsOf)) {
      int depth = cycle.stream().mapToInt(row -> depths.getOrDefault(row, 0)).max().orElseThrow();
      cycle.forEach(
          row -> targetsOf(row).forEach(target -> depths.merge(target, depth + 1, Math::max)));
      layers.computeIfAbsent(depth, absent -> new ArrayList<>()).add(cycle);
    }
    for (List<List<RowRef>> layer : layers.values()) {
      List<RowRef> free = new ArrayList<>();
      for (List<RowRef> cycle : layer) {
        if (cycle.size() > 1 || targetsOf(cycle.get(0)).contains(cycle.get(0))) {
          delete(
              cycle,
              (table, keys) ->
                  Jdbc.update(
                      session,
                      new Sql(model.database().deleteCycleFrom(table.table()) + " where ")
                          .add(table.in("", keys))));
        } else {
          free.addAll(cycle);
        }
      }
      delete(free, (table, keys) -> each("delete from " + table.table(), table, keys));
    }
  }

  private void emptyCollections(SmartType type, List<Object> keys) {
    for (CollectionPersister collection : EntityTables.collectionsOf(type.persister())) {
      if (collection.isInverse() || collection.isOneToMany()) {
        continue;
      }
      KeyColumns owner = EntityTables.ownerKeyOf(collection.getAttributeMapping());
      String restriction = model.restrictionOf(collection.getAttributeMapping());
      // Without a foreign key, the rows outside a restriction may be those of another kind of
      // owner.
      String own =
          restriction == null || hasForeignKey(type, owner)
              ? ""
              : " and " + SqlColumn.qualify(restriction, owner.table());
      Jdbc.batch(
          session,
          "delete from " + owner.table() + " where " + owner.matches("") + own,
          keys.stream().map(owner::parameters).toList());
      SkippedWrites.requireDeleted(session, owner, own, type, keys);
    }
  }

  private boolean hasForeignKey(SmartType type, KeyColumns owner) {
    Catalog catalog = new Catalog(model, session);
    return EntityTables.keysOf(type.persister()).keySet().stream()
        .flatMap(table -> catalog.foreignKeysTo(table).stream())
        .anyMatch(key -> key.table().equals(owner.table()));
  }

  /** Undoes the foreign keys that close a cycle, where that is possible. */
  private void untie() {
    Map<ReferencePath, List<ReferringRow>> cyclic = new LinkedHashMap<>();
    for (List<RowRef> cycle : ReferenceCycles.of(rows, this::targetsOf)) {
      Set<RowRef> members = new HashSet<>(cycle);
      cycle.stream()
          .flatMap(row -> ties.getOrDefault(row, List.of()).stream())
          .filter(tie -> members.contains(tie.target()))
          .forEach(
              tie -> cyclic.computeIfAbsent(tie.reference(), absent -> new ArrayList<>()).add(tie));
    }
    cyclic.forEach(
        (path, references) -> {
          String table = path.referencing().table();
          String cleared = untying((ReferencePath.Key) path);
          if (!cleared.isEmpty()) {
            each(
                "update " + table + " set " + cleared,
                requireNonNull(path.referencing().key()),
                references.stream().map(tie -> requireNonNull(tie.referrerKey())).toList());
            references.forEach(tie -> requireNonNull(ties.get(tie.referrer())).remove(tie));
          }
        });
  }

  /**
   * The assignments that free a row of a foreign key. One that cannot be null can still lead to its
   * own row.
   */
  private String untying(ReferencePath.Key key) {
    Set<String> nullable = new Catalog(model, session).nullableColumns(key.referencing().table());
    String cleared =
        key.columns().stream()
            .filter(column -> nullable.contains(SqlColumn.bare(column)))
            .map(column -> column + " = null")
            .collect(joining(", "));
    return cleared.isEmpty()
            && !model.database().deletesCycles()
            && key.referencing().type() == key.target()
            && key.referencing().table().equals(key.source())
        ? IntStream.range(0, key.columns().size())
            .mapToObj(i -> key.columns().get(i) + " = " + key.referenced().get(i))
            .collect(joining(", "))
        : cleared;
  }

  private Collection<RowRef> targetsOf(RowRef row) {
    return ties.getOrDefault(row, List.of()).stream().map(ReferringRow::target).toList();
  }

  /** Subclass and secondary tables come before the root's. */
  private void delete(List<RowRef> gone, BiConsumer<KeyColumns, List<Object>> statement) {
    RowRef.keysByType(gone)
        .forEach(
            (type, keys) -> {
              for (KeyColumns table : EntityTables.keysOf(type.persister()).values()) {
                statement.accept(table, keys);
                SkippedWrites.requireDeleted(session, table, "", type, keys);
              }
            });
  }

  /**
   * One statement for each key, as MariaDB may answer a list of keys by a scan that waits for other
   * rows.
   */
  private void each(String statement, KeyColumns key, List<Object> keys) {
    Jdbc.batch(
        session,
        statement + " where " + key.matches(""),
        keys.stream().map(key::parameters).toList());
  }
}
