package dev.smartid.hibernate.internal.history.capture;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.model.Tenants;
import java.util.ArrayList;
import java.util.List;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * The SQL that a JTA transaction has run before any session could name it to the triggers. Its
 * entries are those of the transaction's connection that no other connection can see yet.
 */
final class EarlierSql {
  private final SharedSessionContractImplementor session;
  private final Database database;
  private final String queue;
  private final String name;

  /** Takes the name that the transaction has now. */
  EarlierSql(Capture capture, SharedSessionContractImplementor session, String name) {
    this.session = session;
    this.database = capture.model().database();
    this.queue = capture.queueName();
    this.name = name;
  }

  /** Gives those entries the transaction's name, and returns whether there were any. */
  boolean adopt() {
    String connectionId = database.capture().connectionId().orElse(null);
    if (connectionId == null) {
      return false;
    }
    List<Sql> connection = new ArrayList<>();
    Jdbc.lookUp(
        session,
        select(connectionId, new Sql("concat(" + connectionId + ", ' %')"))
            .add(database.limits().first(1)),
        row -> connection.add(new Sql("").add("?", Sql.text(row.getLong(1) + " %"))));
    if (connection.isEmpty()) {
      return false;
    }
    long lastCommitted =
        Tenants.callApart(
            session.getFactory(),
            session.getTenantIdentifierValue(),
            other -> {
              database.useReadCommitted(other);
              return Jdbc.number(other, select("max(id)", connection.get(0)));
            });
    List<List<Sql.Parameter>> renamed = new ArrayList<>();
    Jdbc.query(
        session,
        select("id", connection.get(0)).add(" and id > ?", Sql.value(lastCommitted)),
        row -> renamed.add(List.of(Sql.text(name), Sql.value(row.getLong(1)))));
    // By primary key, as a write through another index would lock gaps on InnoDB.
    Jdbc.batch(session, "update " + queue + " set writer = ? where id = ?", renamed);
    return !renamed.isEmpty();
  }

  private Sql select(String list, Sql changeKeys) {
    return new Sql("select " + list + " from " + queue)
        .add(database.namedIndexHint(CaptureQueue.NAME + "_change") + " where change_key like ")
        .add(changeKeys)
        .add(" and writer <> ?", Sql.text(name));
  }
}
