package dev.smartid.hibernate.internal.idempotency;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.model.Derivation;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * The table with a row for each derived key. Inserting that row decides a race, and it keeps the
 * {@link Fingerprint} by which retries are judged, whatever happens to the entity and its history.
 */
public final class FirstCalls {

  /** A type, an {@code @} and 64 hex digits. */
  public static final int KEY_LENGTH = 128;

  private final SmartModel model;
  private final String table;
  private final String into;
  private final RecordedKeys recorded;

  /** Finds the keys of rows that SQL has deleted. */
  public interface RecordedKeys {
    /** The texts that the last versions of some entities have in a field. */
    List<String> of(SharedSessionContractImplementor session, List<SmartId> ids, String field);
  }

  FirstCalls(SmartModel model) {
    this(model, (session, ids, field) -> List.of());
  }

  private FirstCalls(SmartModel model, RecordedKeys recorded) {
    this.recorded = recorded;
    this.model = model;
    this.table = model.tables().ownName(Derivation.TABLE);
    this.into = table + " (derived_key, first_call)";
  }

  /** The same table, for a caller whose rows may be gone already. */
  public FirstCalls using(RecordedKeys keys) {
    return new FirstCalls(model, keys);
  }

  /** Takes a key, unless it has been taken. It waits for a transaction that is taking it. */
  boolean claim(SharedSessionContractImplementor session, SmartId key, Fingerprint call) {
    return model.database().insertAbsent(session, into, key.toString(), row(key, call));
  }

  /** Takes those of some keys that are free, and returns whether all were. */
  boolean claimAll(
      SharedSessionContractImplementor session,
      List<SmartId> keys,
      Map<SmartId, Fingerprint> calls) {
    return model
            .database()
            .insertAllAbsent(
                session,
                into,
                keys.stream().map(key -> row(key, requireNonNull(calls.get(key)))).toList())
        == keys.size();
  }

  Map<SmartId, Fingerprint> read(
      SharedSessionContractImplementor session, List<SmartId> keys, RowLock lock) {
    Map<SmartId, Fingerprint> calls = new HashMap<>();
    Jdbc.query(
        session,
        new Sql("select derived_key, first_call from " + table + " where ")
            .in("derived_key", keys, FirstCalls::parameter)
            .add(model.database().clause(lock)),
        row -> calls.put(SmartId.parse(row.getString(1)), Fingerprint.parse(row.getString(2))));
    return calls;
  }

  void rewrite(SharedSessionContractImplementor session, Map<SmartId, Fingerprint> calls) {
    Jdbc.batch(
        session,
        "update " + table + " set first_call = ? where derived_key = ?",
        calls.entrySet().stream()
            .map(call -> List.of(Sql.value(call.getValue().document()), parameter(call.getKey())))
            .toList());
  }

  /**
   * Frees the derived keys of rows that are about to be deleted for good. Others are passed over.
   */
  public void delete(SharedSessionContractImplementor session, Collection<RowRef> rows) {
    forEachChunk(
        session,
        rows,
        keys ->
            Jdbc.batch(
                session,
                "delete from " + table + " where derived_key = ?",
                keys.stream().map(key -> List.of(parameter(key))).toList()));
  }

  /** Drops the digests of some top-level fields, which retries may then differ in. */
  public void forget(
      SharedSessionContractImplementor session,
      Collection<RowRef> rows,
      Collection<String> fields) {
    forEachChunk(
        session,
        rows,
        keys -> {
          Map<SmartId, Fingerprint> calls = read(session, keys, RowLock.EXCLUSIVE);
          calls.replaceAll((key, call) -> call.without(fields));
          rewrite(session, calls);
        });
  }

  private void forEachChunk(
      SharedSessionContractImplementor session,
      Collection<RowRef> rows,
      Consumer<List<SmartId>> work) {
    RowRef.keysByType(rows)
        .forEach(
            (type, all) -> {
              Derivation derivation = type.declaration().derivation();
              if (derivation != null) {
                Sql.chunks(all).stream()
                    .map(chunk -> keysOf(session, type, derivation, chunk))
                    .filter(keys -> !keys.isEmpty())
                    .forEach(work);
              }
            });
  }

  /** The key of a deleted row counts only while no new row has taken it. */
  private List<SmartId> keysOf(
      SharedSessionContractImplementor session,
      SmartType type,
      Derivation derivation,
      List<Object> rows) {
    DerivedKey derived = new DerivedKey(model, type, derivation);
    List<SmartId> keys = new ArrayList<>(derived.keysOf(session, rows));
    String field = derivation.keyField();
    if (field != null && keys.size() < rows.size()) {
      for (String text : recorded.of(session, rows.stream().map(type::idOf).toList(), field)) {
        SmartId key = SmartId.of(type.name(), text);
        if (!keys.contains(key) && derived.rows(session, List.of(key), RowLock.NONE).isEmpty()) {
          keys.add(key);
        }
      }
    }
    return keys;
  }

  private static List<Sql.Parameter> row(SmartId key, Fingerprint call) {
    return List.of(parameter(key), Sql.value(call.document()));
  }

  private static Sql.Parameter parameter(SmartId key) {
    return Sql.value(key.toString());
  }
}
