package dev.smartid.hibernate.internal.trash;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import dev.smartid.hibernate.internal.history.write.TrashRecorder;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.support.TextLog;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Writes one transaction's changes to the {@link TrashTable}. It reads nothing and writes only by
 * primary key, so transactions on different entities neither wait for nor fail each other.
 */
public final class TrashRecordWriter implements TrashRecorder {
  private static final List<String> KEY = List.of("entity_id", "tenant");
  private static final List<String> VALUES =
      List.of(
          "entity_type",
          "entity_class",
          "trash_root",
          "by_cascade",
          "changed_at",
          "change_number",
          "actor",
          "reason");
  private static final String BY_KEY = " where entity_id = ? and tenant = ?";

  private final SmartModel model;
  private final Database database;
  private final SharedSessionContractImplementor session;
  private final Map<Key, Trashed> trashed = new LinkedHashMap<>();
  private final Set<Key> untrashed = new LinkedHashSet<>();

  /** The id, tenant, {@link Trashed#found} and mark of each record that has been written. */
  private final TextLog written = new TextLog();

  private record Key(SmartId id, String tenant) {}

  public TrashRecordWriter(SmartModel model, SharedSessionContractImplementor session) {
    this.model = model;
    this.database = model.database();
    this.session = session;
  }

  @Override
  public void trashed(Trashed entity) {
    Key key = new Key(entity.id(), entity.tenant());
    untrashed.remove(key);
    trashed.put(key, entity);
  }

  @Override
  public void untrashed(SmartId id, String tenant) {
    Key key = new Key(id, tenant);
    trashed.remove(key);
    untrashed.add(key);
  }

  @Override
  public void write() {
    if (!trashed.isEmpty()) {
      for (List<Trashed> chunk : Sql.chunks(trashed.values())) {
        chunk.forEach(this::remember);
        Jdbc.update(session, upsert(new Sql("").values(chunk.stream().map(this::row).toList())));
      }
      trashed.clear();
    }
    if (!untrashed.isEmpty()) {
      Jdbc.batch(
          session,
          "delete from " + table() + BY_KEY,
          untrashed.stream().map(key -> List.of(Sql.id(key.id), Sql.text(key.tenant))).toList());
      untrashed.clear();
    }
  }

  /** A transaction sees what it has written itself. So this writes, and leaves all as it was. */
  @Override
  public void refresh(List<StoredVersion> versions) {
    Set<Key> inSnapshot = new HashSet<>();
    Jdbc.lookUp(
        session,
        new Sql("select entity_id, tenant from " + table() + " where ")
            .in("entity_id", versions, version -> Sql.id(version.id())),
        row -> inSnapshot.add(new Key(SmartId.parse(row.getString(1)), row.getString(2))));
    for (StoredVersion version : versions) {
      SmartId id = version.id();
      if (version.mark() != 0 || inSnapshot.contains(new Key(id, version.tenant()))) {
        List<Sql.Parameter> key = List.of(Sql.id(id), Sql.text(version.tenant()));
        Sql flip =
            new Sql("update " + table() + " set by_cascade = 1 - by_cascade" + BY_KEY).bind(key);
        if (Jdbc.update(session, flip) > 0) {
          Jdbc.update(session, flip);
        } else {
          Trashed any = new Trashed(id, version.tenant(), null, 1, id, version.transaction(), true);
          Jdbc.update(session, upsert(new Sql("").values(List.of(row(any)))));
          Jdbc.update(session, new Sql("delete from " + table() + BY_KEY).bind(key));
        }
      }
    }
  }

  @Override
  public Sql statementFor(Trashed entity, @Nullable Sql source) {
    remember(entity);
    List<Sql.Parameter> row = row(entity);
    return upsert(
        source == null
            ? new Sql("").values(List.of(row))
            : new Sql(" select ?" + ",?".repeat(row.size() - 1) + " ").bind(row).add(source));
  }

  @Override
  public void restamp(
      SharedSessionContractImplementor through, TransactionInfo from, TransactionInfo to) {
    written.forEachBlock(
        lines -> {
          List<List<Sql.Parameter>> rows = new ArrayList<>();
          for (String line : lines) {
            String[] parts = line.split(" ", -1);
            List<Sql.Parameter> row =
                new ArrayList<>(columnsOf(Boolean.parseBoolean(parts[2]) ? to.by(null, null) : to));
            row.add(Sql.text(parts[0]));
            row.add(Sql.text(URLDecoder.decode(parts[1], UTF_8)));
            row.add(Sql.value(Long.parseLong(parts[3])));
            row.add(Sql.value(from.number()));
            rows.add(row);
          }
          Jdbc.batch(
              through,
              "update "
                  + table()
                  + " set changed_at = ?, change_number = ?, actor = ?, reason = ?"
                  + BY_KEY
                  + " and trash_mark = ? and change_number = ?",
              rows);
        });
  }

  private void remember(Trashed entity) {
    String tenant = URLEncoder.encode(entity.tenant(), UTF_8);
    written.add(entity.id() + " " + tenant + " " + entity.found() + " " + entity.mark());
  }

  private Sql upsert(Sql rows) {
    return database.upsert(table(), KEY, VALUES, "trash_mark", rows);
  }

  private List<Sql.Parameter> row(Trashed entity) {
    List<Sql.Parameter> row = new ArrayList<>();
    row.add(Sql.id(entity.id()));
    row.add(Sql.text(entity.tenant()));
    row.add(Sql.text(entity.id().type()));
    row.add(Sql.text(entity.entityClass()));
    row.add(Sql.id(entity.root()));
    row.add(Sql.value((short) (entity.root().equals(entity.id()) ? 0 : 1)));
    row.addAll(columnsOf(entity.transaction()));
    row.add(Sql.value(entity.mark()));
    return row;
  }

  private List<Sql.Parameter> columnsOf(TransactionInfo transaction) {
    return List.of(
        Sql.value(database.timeValue(transaction.at())),
        Sql.value(transaction.number()),
        Sql.text(transaction.actor()),
        Sql.text(transaction.reason()));
  }

  private String table() {
    return model.tables().ownName(TrashTable.NAME);
  }
}
