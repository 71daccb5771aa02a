package dev.smartid.hibernate.internal.trash;

import static java.util.stream.Collectors.toSet;

import dev.smartid.hibernate.internal.db.AutoUpdatedColumns;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.history.write.Journal;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.trash.MarkWriter.Move;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * The updates that set the marks of rows in one table. They change none of the application's
 * columns but the {@code @Version}.
 *
 * @param version the {@code @Version} column, if it is to be checked and raised
 */
record MarkStatements(
    SharedSessionContractImplementor session,
    Journal journal,
    KeyColumns table,
    @Nullable SqlColumn version) {
  private static final String MARK = HiddenColumns.MARK;
  private static final String COUNTER = HiddenColumns.COUNTER;

  /** The database goes through a statement's whole {@code case} for each of its rows. */
  private static final int ROWS_PER_STATEMENT = 100;

  /** The update of one row, which ends in its {@code where}. */
  Sql statementFor(Move move, long counter) {
    return new Sql(single(AutoUpdatedColumns.keep(session, journal.database(), table.table())))
        .bind(parameters(move, counter));
  }

  /** Returns the keys of the rows that were as expected. */
  List<Object> write(List<Move> moves) {
    if (moves.isEmpty()) {
      return List.of();
    }
    String kept = AutoUpdatedColumns.keep(session, journal.database(), table.table());
    boolean oneTable = moves.get(0).row().type().tables().size() == 1;

    if (oneTable
        && moves.size() > 1
        && table.size() == 1
        && moves.stream().allMatch(MarkStatements::canShareStatement)) {
      List<Object> written = new ArrayList<>();
      for (int from = 0; from < moves.size(); from += ROWS_PER_STATEMENT) {
        written.addAll(
            writeInOneStatement(
                moves.subList(from, Math.min(moves.size(), from + ROWS_PER_STATEMENT)), kept));
      }
      return written;
    }
    int[] counts =
        Jdbc.batch(
            session,
            single(kept),
            moves.stream()
                .map(move -> parameters(move, journal.counterAfterUpdate(move.row())))
                .toList());
    if (IntStream.of(counts).anyMatch(count -> count == Statement.SUCCESS_NO_INFO)) {
      return readBackWritten(moves);
    }
    return keysOf(
        IntStream.range(0, counts.length)
            .filter(i -> counts[i] != 0)
            .mapToObj(moves::get)
            .toList());
  }

  /** PostgreSQL cannot tell the type of a timestamp parameter inside a {@code case}. */
  private static boolean canShareStatement(Move move) {
    return move.from().mark() == 0
        && (move.nextVersion() == null || move.nextVersion() instanceof Number);
  }

  private String single(String kept) {
    String equality = version == null ? null : version.name() + " = ?";
    return "update "
        + table.table()
        + " set "
        + MARK
        + " = ?, "
        + COUNTER
        + " = coalesce(?, "
        + COUNTER
        + ")"
        + kept
        + (equality == null ? "" : ", " + equality)
        + " where "
        + MARK
        + " = ?"
        + (equality == null ? "" : " and " + equality)
        + " and "
        + table.matches("");
  }

  /** Takes null to leave the counter as it is. */
  private List<Sql.Parameter> parameters(Move move, @Nullable Long counter) {
    List<Sql.Parameter> row = new ArrayList<>();
    row.add(Sql.value(move.mark()));
    row.add((statement, position, options) -> statement.setObject(position, counter, Types.BIGINT));
    if (version != null) {
      row.add(version.parameter(move.nextVersion()));
    }
    row.add(Sql.value(move.from().mark()));
    if (version != null) {
      row.add(version.parameter(move.from().lock()));
    }
    row.addAll(table.parameters(move.row().key()));
    return row;
  }

  private List<Object> writeInOneStatement(List<Move> moves, String kept) {
    long mark = moves.get(0).mark();
    Sql sql =
        new Sql(
                "update "
                    + table.table()
                    + journal.database().primaryKeyHint()
                    + " set "
                    + MARK
                    + " = ")
            .add(
                moves.stream().allMatch(move -> move.mark() == mark)
                    ? new Sql("").add("?", Sql.value(mark))
                    : byKey(moves, move -> Sql.value(move.mark())))
            .add(journal.isCaptured() ? ", " + COUNTER + " = " + COUNTER + " + 1" : "")
            .add(kept);
    if (version != null) {
      sql.add(", " + version.name() + " = ")
          .add(byKey(moves, move -> version.parameter(move.nextVersion())));
    }
    sql.add(" where " + MARK + " = 0 and ").add(table.in("", keysOf(moves)));
    if (version != null) {
      sql.add(" and " + version.name() + " = ")
          .add(byKey(moves, move -> version.parameter(move.from().lock())));
    }
    return Jdbc.execute(session, sql, List.of()).get(0) == moves.size()
        ? keysOf(moves)
        : readBackWritten(moves);
  }

  /**
   * Selects the rows that have their new marks, where the row counts do not tell which those are.
   */
  private List<Object> readBackWritten(List<Move> moves) {
    Set<Long> marks = moves.stream().map(Move::mark).collect(toSet());
    List<Object> found =
        RowState.read(
                session, journal.database(), moves.stream().map(Move::row).toList(), RowLock.NONE)
            .stream()
            .filter(row -> marks.contains(row.mark()))
            .map(row -> row.row().key())
            .toList();
    return found.size() == moves.size()
        ? keysOf(moves)
        : found; // a row may spell its key otherwise
  }

  private Sql byKey(List<Move> moves, Function<Move, Sql.Parameter> value) {
    SqlColumn key = table.columns().get(0);
    Sql sql = new Sql("case " + key.name());
    moves.forEach(
        move -> sql.add(" when ? then ?", key.parameter(move.row().key()), value.apply(move)));
    return sql.add(" end");
  }

  private static List<Object> keysOf(List<Move> moves) {
    List<Object> keys = new ArrayList<>(moves.size());
    moves.forEach(move -> keys.add(move.row().key()));
    return keys;
  }
}
