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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * The temporary tables that hold rows of the past in a session's transaction. One that nothing
 * reads any more is filled again, so their number does not grow with that of the statements.
 */
final class TemporaryTables {
  private final SharedSessionContractImplementor session;
  private final Database database;
  private final RowSets sql;
  private final Map<String, Table> tables = new HashMap<>();
  private Object statement = this;
  private @Nullable String obstacle;

  /** A temporary table has some columns of a source, and an index on a key. */
  private record Shape(String source, List<String> columns, List<String> key) {}

  private static final class Table {
    final String name;
    final Shape shape;
    final List<String> copies = new ArrayList<>();
    final Set<Object> readers = new HashSet<>();
    int usesInStatement;

    Table(String name, Shape shape) {
      this.name = name;
      this.shape = shape;
    }
  }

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
   * Gives an empty table with some columns of another, and a {@link RowSets#NUMBER}. It fails on a
   * read-only server, or without the privilege.
   */
  Optional<String> create(String source, List<String> columns, List<String> key) {
    if (obstacle != null) {
      return Optional.empty();
    }
    Shape shape = new Shape(source, columns, key);
    for (Table table : tables.values()) {
      if (table.readers.isEmpty() && table.shape.equals(shape)) {
        dropCopies(table);
        run(sql.clearTemporary(table.name));
        table.readers.add(statement);
        return Optional.of(table.name);
      }
    }
    String name = "smartid_past_" + UUID.randomUUID().toString().replace("-", "");
    // The outer join lets every column be null.
    String select =
        "select e.%s, 0 as %s from (select 1 as one) d left join %s e on 1 = 0 where 1 = 0"
            .formatted(String.join(", e.", columns), RowSets.NUMBER, source);

    // Past Hibernate, which would log a failure, and mark the transaction for rollback.
    session.doWork(
        connection -> {
          Savepoint before = database.abortsOnError() ? connection.setSavepoint() : null;
          try (Statement ddl = connection.createStatement()) {
            ddl.execute(creationOf(name, shape, select));
            tables.put(name, new Table(name, shape));
            hold(name, statement);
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

  private String creationOf(String name, Shape shape, String select) {
    List<String> all = Stream.concat(shape.columns.stream(), Stream.of(RowSets.NUMBER)).toList();
    return sql.createTemporary(name, all, shape.key, select);
  }

  /** Has a statement {@link #hold} each table that is created or used from now on. */
  void serve(Object reader) {
    statement = reader;
  }

  /** Keeps a table's rows until the reader is {@linkplain #release released}. */
  void hold(String name, Object reader) {
    requireNonNull(tables.get(name)).readers.add(reader);
  }

  void release(Object reader) {
    tables.values().forEach(table -> table.readers.remove(reader));
  }

  void filled(String name) {
    sql.analyze(name).ifPresent(this::run);
  }

  void beginStatement() {
    tables.values().forEach(table -> table.usesInStatement = 0);
  }

  /** The name for one more use of a table in the statement, which may be that of a copy. */
  String use(String name) {
    Table table = requireNonNull(tables.get(name));
    table.readers.add(statement);
    int earlier = table.usesInStatement++;
    if (earlier == 0 || sql.readsTemporaryTwice()) {
      return name;
    }
    if (table.copies.size() < earlier) {
      String copy = name + "_" + earlier;
      run(creationOf(copy, table.shape, "select * from " + name));
      table.copies.add(copy);
    }
    return table.copies.get(earlier - 1);
  }

  void dropAll() {
    List<Table> dropped = List.copyOf(tables.values());
    tables.clear();
    for (Table table : dropped) {
      dropCopies(table);
      drop(table.name);
    }
  }

  private void dropCopies(Table table) {
    table.copies.forEach(this::drop);
    table.copies.clear();
  }

  private void drop(String name) {
    sql.dropTemporary(name).ifPresent(this::run);
  }

  private void run(String statement) {
    Jdbc.update(session, new Sql(statement));
  }
}
