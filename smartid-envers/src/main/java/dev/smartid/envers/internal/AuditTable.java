package dev.smartid.envers.internal;

import static java.util.stream.Collectors.joining;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.bridge.EnversBridge;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.envers.RevisionType;
import org.hibernate.type.descriptor.WrapperOptions;

/**
 * Reads the audit rows of one class or collection. It asks for pairs of key and revision, as the
 * primary key of an audit table may begin with either.
 */
final class AuditTable<T> {
  private final EnversBridge.Type type;
  private final String select;
  private final int keySize;
  private final Reader<T> reader;
  private final ToLongFunction<T> sizeOf;

  /** Reads the data of a row, which starts at a position. */
  interface Reader<T> {
    T read(ResultSet row, int start, WrapperOptions options) throws SQLException;
  }

  /**
   * Some rows, by {@link EntityRevision#identity}.
   *
   * @param size roughly how many bytes of data they hold
   */
  record Rows<T>(Map<Map.Entry<SmartId, Long>, List<AuditRow<T>>> found, long size) {
    List<AuditRow<T>> of(EntityRevision wanted) {
      return found.getOrDefault(wanted.identity(), List.of());
    }
  }

  /** Takes the SQL for the key, which for a collection is its owner's, and for the data. */
  AuditTable(
      EnversBridge.Type type,
      AuditSource source,
      List<String> key,
      List<String> data,
      Reader<T> reader,
      ToLongFunction<T> sizeOf) {
    this.type = type;
    this.keySize = key.size();
    this.reader = reader;
    this.sizeOf = sizeOf;
    this.select =
        Stream.of(List.of(source.revision(), source.revisionType()), key, data)
                .flatMap(List::stream)
                .collect(joining(", ", "select ", source.from()))
            + " and (%s, %s) in ".formatted(source.revision(), String.join(", ", key));
  }

  Rows<T> read(SharedSessionContractImplementor session, List<EntityRevision> wanted) {
    String pair = Selects.parameters(1 + keySize);
    List<Map.Entry<SmartId, AuditRow<T>>> rows =
        Selects.list(
            session,
            select + "(" + String.join(", ", Collections.nCopies(wanted.size(), pair)) + ")",
            statement -> {
              int position = 1;
              for (EntityRevision each : wanted) {
                statement.setLong(position, each.revision());
                type.bindKey(statement, position + 1, each.key(), session);
                position += 1 + keySize;
              }
            },
            row ->
                Map.entry(
                    type.idOf(type.readKey(row, 3, session)),
                    new AuditRow<>(
                        row.getLong(1),
                        RevisionType.fromRepresentation(row.getByte(2)),
                        reader.read(row, 3 + keySize, session))));
    Map<Map.Entry<SmartId, Long>, List<AuditRow<T>>> found = new HashMap<>();
    rows.forEach(
        row ->
            found
                .computeIfAbsent(
                    Map.entry(row.getKey(), row.getValue().revision()), absent -> new ArrayList<>())
                .add(row.getValue()));
    return new Rows<>(
        found, rows.stream().map(row -> row.getValue().data()).mapToLong(sizeOf).sum());
  }
}
