package dev.smartid.envers.internal;

import static java.util.stream.Collectors.joining;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.bridge.EnversBridge;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.hibernate.type.SqlTypes;
import org.jspecify.annotations.Nullable;

/** Walks through the entities that a type's audit tables have, in the order of their keys. */
final class AuditedKeys {
  /** Pages grow to this size, as each scans the table unless an index begins with the key. */
  private static final int MAX_PAGE = 50_000;

  private final EnversBridge bridge;
  private final EnversBridge.Type type;
  private final String from;
  private final List<String> key = new ArrayList<>();
  private final List<String> order = new ArrayList<>();
  private final long lastRevision;

  /** An entity, with its revisions in order. */
  @SuppressWarnings("ArrayRecordComponent") // one entity may have millions
  record Entry(SmartId id, Object key, long[] revisions) {}

  private record Position(Object key, long revision) {}

  private record Growing(Object key, LongStream.Builder revisions) {}

  AuditedKeys(
      EnversBridge bridge, EnversBridge.Type type, List<AuditSource> classes, long lastRevision) {
    this.bridge = bridge;
    this.type = type;
    this.lastRevision = lastRevision;
    type.classes()
        .get(0)
        .getIdentifierMapping()
        .forEachSelectable(
            (index, column) -> {
              String name = "k" + key.size();
              key.add(name);
              // MariaDB and MySQL sort an enum column by position, but compare it as text.
              boolean isEnum =
                  column.getJdbcMapping().getJdbcType().getDefaultSqlTypeCode() == SqlTypes.ENUM;
              order.add(isEnum ? "concat(" + name + ", '')" : name);
            });
    this.from =
        classes.stream()
            .map(this::keysIn)
            .distinct()
            .collect(joining(" union all ", " from (", ") a where r <= ?"));
  }

  private String keysIn(AuditSource source) {
    List<String> columns = source.findKey(type.keyColumns());
    return IntStream.range(0, key.size())
        .mapToObj(i -> columns.get(i) + " as " + key.get(i))
        .collect(
            joining(
                ", ",
                "select ",
                ", " + source.revision() + " as r from " + source.table() + " t0"));
  }

  long countRows() {
    return bridge
        .inTransaction(
            session ->
                Selects.list(
                    session,
                    "select count(*)" + from,
                    statement -> statement.setLong(1, lastRevision),
                    row -> row.getLong(1)))
        .get(0);
  }

  /** Hands over the entities a page at a time, outside any transaction. */
  void forEachPage(Consumer<List<Entry>> work) {
    Map<SmartId, Growing> entities = new LinkedHashMap<>();
    Position last = null;
    int size = 2;
    do {
      List<Position> page = after(last, size);
      for (Position position : page) {
        entities
            .computeIfAbsent(
                type.idOf(position.key), id -> new Growing(position.key, LongStream.builder()))
            .revisions
            .add(position.revision);
      }
      last = page.size() == size ? page.get(size - 1) : null;
      size = Math.min(MAX_PAGE, 32 * size);
      SmartId unfinished = last == null ? null : type.idOf(last.key);
      List<Entry> finished = new ArrayList<>();
      entities.forEach(
          (id, entity) -> {
            if (!id.equals(unfinished)) {
              finished.add(new Entry(id, entity.key, entity.revisions.build().toArray()));
            }
          });
      entities.keySet().removeIf(id -> !id.equals(unfinished));
      work.accept(finished);
    } while (last != null);
  }

  private List<Position> after(@Nullable Position last, int size) {
    String columns = String.join(", ", order);
    String sql =
        "select r, "
            + String.join(", ", key)
            + from
            // An index serves the first comparison everywhere, and the second only on some
            // databases.
            + (last == null
                ? ""
                : " and %s >= %s and (%s, r) > %s"
                    .formatted(
                        Selects.tuple(order),
                        Selects.parameters(key.size()),
                        columns,
                        Selects.parameters(key.size() + 1)))
            + (" order by " + columns + ", r" + bridge.first(size));
    return bridge.inTransaction(
        session ->
            Selects.list(
                session,
                sql,
                statement -> {
                  statement.setLong(1, lastRevision);
                  if (last != null) {
                    type.bindKey(statement, 2, last.key, session);
                    type.bindKey(statement, 2 + key.size(), last.key, session);
                    statement.setLong(2 + 2 * key.size(), last.revision);
                  }
                },
                row -> new Position(type.readKey(row, 2, session), row.getLong(1))));
  }
}
