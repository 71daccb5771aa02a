package dev.smartid.hibernate.internal.history.past;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.TableColumn;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.read.PastEntity;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.support.SqlText;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * The tables as they were at a time, as a session may see them. It runs a select on them by putting
 * a derived table in the place of each that has changed since: its rows that are as they were, and
 * those that the history has for the others.
 *
 * <p>Java decodes those rows and Hibernate's own binders write them, so every mapping, rename and
 * upgrade holds without a decoder in SQL. The price is that they are read before the select. Unless
 * the transaction has a snapshot, it is therefore run again if further rows have changed meanwhile.
 */
public final class PastView {
  private static final System.Logger LOG = System.getLogger("dev.smartid.past");
  private static final int ATTEMPTS = 10;

  /** How many statements it keeps in parsed form. */
  private static final int PARSED = 100;

  private final HistoryServices history;
  private final SharedSessionContractImplementor session;
  private final Instant time;
  private final boolean inSnapshot;
  private final Map<RowRef, PastEntity> given;
  private final Consumer<SmartType> coverage;
  private final TemporaryTables temporaryTables;
  private final Map<String, SqlText> parsed = new HashMap<>();
  private final Map<TableLayout, ChangedRows> wholeTables = new HashMap<>();
  private ChangedEntities changed;
  private ReferencedColumns referencedColumns;

  /** Maps one row of a result. */
  public interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  /**
   * Creates a view that has read nothing yet.
   *
   * @param given see {@link ChangedEntities}
   * @param coverage refuses a type whose history does not reach back to the time
   */
  PastView(
      HistoryServices history,
      SharedSessionContractImplementor session,
      Instant time,
      boolean inSnapshot,
      Map<RowRef, PastEntity> given,
      Consumer<SmartType> coverage) {
    this.history = history;
    this.session = session;
    this.time = time;
    this.inSnapshot = inSnapshot;
    this.given = given;
    this.coverage = coverage;
    this.temporaryTables = new TemporaryTables(session, history.model().database(), inSnapshot);
    this.changed = new ChangedEntities(history, session, time, inSnapshot, given);
    this.referencedColumns = new ReferencedColumns(history, session, changed);
  }

  /**
   * Runs one select as of a time in a session's transaction, with some entities in given states.
   */
  public static <T> List<T> query(
      HistoryServices history,
      SharedSessionContractImplementor session,
      Instant time,
      Map<RowRef, PastEntity> given,
      Sql select,
      RowMapper<T> mapper) {
    PastView view = new PastView(history, session, time, false, given, type -> {});
    try {
      return view.run(
          select,
          sql -> {
            List<T> rows = new ArrayList<>();
            Jdbc.lookUp(session, sql, row -> rows.add(mapper.map(row)));
            return rows;
          });
    } finally {
      view.close();
    }
  }

  /** Rewrites a select, and has it executed, perhaps more than once. */
  <T> T run(Sql select, Function<Sql, T> executor) {
    if (parsed.size() > PARSED) {
      parsed.clear();
    }
    SqlText text = parsed.computeIfAbsent(select.text(), SqlText::new);
    for (int attempt = 1; ; attempt++) {
      if (!inSnapshot) {
        forget();
      }
      StatementRewriter rewriter = new StatementRewriter(this, select, text);
      Sql rewritten = rewriter.rewrite();
      LOG.log(System.Logger.Level.DEBUG, rewritten::text);
      T result = executor.apply(rewritten);
      if (changed.areUpToDate()) {
        return result;
      }
      if (attempt == ATTEMPTS) {
        throw new HistoryUnavailableException(
            rewriter.firstType().name(),
            "Cannot read the data of %s, as other transactions keep changing the rows meanwhile. Ask in a transaction with the isolation level repeatable read."
                .formatted(time));
      }
    }
  }

  /** Drops what it has read, as when the session's filters have changed. */
  void forget() {
    wholeTables.clear();
    temporaryTables.release(this);
    changed = new ChangedEntities(history, session, time, inSnapshot, given);
    referencedColumns = new ReferencedColumns(history, session, changed);
  }

  void close() {
    temporaryTables.dropAll();
  }

  /** Whether any entity of a type has changed since. */
  boolean hasChanges(SmartType type) {
    coverage.accept(type);
    model().ensureKeyStorage(session, type);
    return changed.any(type);
  }

  /** The rows of all entities that have changed since, with each column that they have. */
  ChangedRows wholeTable(TableLayout layout, List<TableColumn> columns) {
    ChangedRows rows = wholeTables.get(layout);
    if (rows == null) {
      rows = new ChangedRows(this, layout, columns);
      changed.forEach(layout.type(), rows::add);
      wholeTables.put(layout, rows.finish());
      rows.holdFor(this);
    }
    return rows;
  }

  SharedSessionContractImplementor session() {
    return session;
  }

  Connection connection() {
    return session.getJdbcCoordinator().getLogicalConnection().getPhysicalConnection();
  }

  SmartModel model() {
    return history.model();
  }

  Instant time() {
    return time;
  }

  Database database() {
    return history.model().database();
  }

  VersionedTables tables() {
    return history.versionedTables();
  }

  ChangedEntities changed() {
    return changed;
  }

  ReferencedColumns referencedColumns() {
    return referencedColumns;
  }

  TemporaryTables temporaryTables() {
    return temporaryTables;
  }
}
