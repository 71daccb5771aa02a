package dev.smartid.hibernate.internal.history.past;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.RowSets;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.orm.Jta;
import dev.smartid.hibernate.internal.support.PastSessions;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** The temporary tables that hold rows of the past in a session's transaction. */
final class TemporaryTables {
  private final SharedSessionContractImplementor session;
  private final Database database;
  private final RowSets sql;
  private final List<String> names = new ArrayList<>();
  private final Map<String, List<String>> copies = new HashMap<>();
  private final Map<String, UnaryOperator<String>> copiers = new HashMap<>();
  private final Map<String, Integer> usesInStatement = new HashMap<>();
  private @Nullable String obstacle;

  TemporaryTables(
      SharedSessionContractImplementor session, Database database, boolean ownTransaction) {
    this.session = session;
    this.database = database;
    this.sql = database.rowSets();
    if (!ownTransaction && Jta.isUsedBy(session.getFactory())) {
      obstacle = "a JTA transaction that has used one cannot commit in two phases";
    } else if (!session.isTransactionInProgress()
        && !PastSessions.isPast(session.getLoadQueryInfluencers())) {
      obstacle = "no transaction is in progress";
    }
  }

  /** Why no table can be created, once that has been tried. */
  @Nullable String obstacle() {
    return obstacle;
  }

  /**
   * Creates an empty table with some columns of another, and a {@link RowSets#NUMBER}. It fails on
   * a read-only server, or without the privilege.
   */
  Optional<String> create(String source, List<String> columns, List<String> key) {
    if (obstacle != null) {
      return Optional.empty();
    }
    String name = "smartid_past_" + UUID.randomUUID().toString().replace("-", "");
    List<String> all = Stream.concat(columns.stream(), Stream.of(RowSets.NUMBER)).toList();
    // The outer join lets every column be null.
    String select =
        "select e.%s, 0 as %s from (select 1 as one) d left join %s e on 1 = 0 where 1 = 0"
            .formatted(String.join(", e.", columns), RowSets.NUMBER, source);
    copiers.put(name, copy -> sql.createTemporary(copy, all, key, "select * from " + name));
    // Past Hibernate, which would log a failure, and mark the transaction for rollback.
    session.doWork(
        connection -> {
          Savepoint before = database.abortsOnError() ? connection.setSavepoint() : null;
          try (Statement statement = connection.createStatement()) {
            statement.execute(sql.createTemporary(name, all, key, select));
            names.add(name);
          } catch (SQLException refused) {
            obstacle = String.valueOf(refused.getMessage());
            if (before != null) {
              connection.rollback(before);
            }
          }
          if (before != null) {
            connection.releaseSavepoint(before);
          }
        });
    return obstacle == null ? Optional.of(name) : Optional.empty();
  }

  void filled(String name) {
    sql.analyze(name).ifPresent(this::run);
  }

  void beginStatement() {
    usesInStatement.clear();
  }

  /** The name for one more use of a table in the statement, which may be that of a copy. */
  String use(String name) {
    int earlier = usesInStatement.merge(name, 1, Integer::sum) - 1;
    if (earlier == 0 || sql.readsTemporaryTwice()) {
      return name;
    }
    List<String> own = copies.computeIfAbsent(name, none -> new ArrayList<>());
    if (own.size() < earlier) {
      String copy = name + "_" + earlier;
      run(requireNonNull(copiers.get(name)).apply(copy));
      names.add(copy);
      own.add(copy);
    }
    return own.get(earlier - 1);
  }

  void dropAll() {
    List<String> dropped = List.copyOf(names);
    names.clear();
    copies.clear();
    dropped.forEach(name -> sql.dropTemporary(name).ifPresent(this::run));
  }

  private void run(String statement) {
    Jdbc.update(session, new Sql(statement));
  }
}
