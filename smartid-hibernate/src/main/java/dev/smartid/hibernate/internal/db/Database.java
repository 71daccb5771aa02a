package dev.smartid.hibernate.internal.db;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.Paging;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.hibernate.dialect.Dialect;
import org.hibernate.engine.jdbc.connections.spi.JdbcConnectionAccess;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.type.descriptor.WrapperOptions;
import org.jspecify.annotations.Nullable;

/**
 * What differs between the supported databases. Each has a package of its own below this one, and
 * {@link Databases} chooses it at start-up. A default here is standard SQL, or does nothing.
 */
public interface Database {
  /**
   * Throws {@link SmartIdException} if the server is set up in a way that cannot work. It passes if
   * there is no connection to be had.
   */
  default void checkAtStartUp(JdbcConnectionAccess connections) {}

  /** How to ask about row-level security. */
  default RowSecurity rowSecurity() {
    return RowSecurity.NONE;
  }

  /** How to reach the large objects, if the database keeps LOBs apart from their rows. */
  default Optional<LargeObjectSql> largeObjects() {
    return Optional.empty();
  }

  // Column types and values

  /** The collation that compares ids byte by byte, where the default does not. */
  @Nullable String idCollation();

  /** The column type for short text in any script. */
  default String textType(int length) {
    return "varchar(" + length + ")";
  }

  /** The column type for a JSON document that must come back as it was written. */
  String documentType();

  /** The column type for bytes of any length. */
  String binaryType();

  /** The column type for an instant. */
  default String timeType() {
    return "timestamp(6) with time zone";
  }

  /** What to bind for an instant. */
  default Object timeValue(Instant time) {
    return time.atOffset(ZoneOffset.UTC);
  }

  /** An instant as the bound of a range, in a form by which the planner can size that range. */
  default Sql timeBound(Instant time) {
    return new Sql("").add("?", Sql.value(timeValue(time)));
  }

  /** Reads what {@link #timeValue} bound. */
  default Instant readTime(ResultSet row, int position) throws SQLException {
    return row.getObject(position, OffsetDateTime.class).toInstant();
  }

  /** Reads a value for a document, which must not depend on how the driver has fetched it. */
  default @Nullable Object readForDocument(
      SqlColumn column, ResultSet row, int position, WrapperOptions options) throws SQLException {
    return column.read(row, position, options);
  }

  /**
   * Binds text, a number, a boolean, bytes or an array of these, so that the database converts it
   * to whichever type the statement needs.
   */
  default void bindUntyped(PreparedStatement statement, int position, Object value)
      throws SQLException {
    statement.setObject(position, value);
  }

  /** What to cast the text of a whole number to. */
  default String wholeNumberType() {
    return "bigint";
  }

  /** What to cast a number to, for single precision. */
  default String realType() {
    return "real";
  }

  /** What to cast a date and time to, for some digits of a second. */
  default String timestampType(int digits) {
    return "timestamp(" + digits + ")";
  }

  /** How many digits of a second a column keeps, by what JDBC tells of its {@link Types type}. */
  default int fractionDigits(int type, int precision, int scale) {
    return scale;
  }

  /** A fraction of a second as a column with so many digits stores it. */
  BigDecimal storedFraction(BigDecimal fraction, int digits);

  /** How much of a {@code char(n)} a text takes. */
  default int storedLength(String text) {
    return text.codePointCount(0, text.length());
  }

  /** Whether the default collation takes other spellings of a text for equal. */
  default boolean matchesTextLoosely() {
    return false;
  }

  // Expressions

  /** Whether an SQL type, in lower case, holds text or bytes of a length from 10,000. */
  default boolean isLongType(String type) {
    return type.matches(
        "(text|n?clob|blob|json|\\w+ large object)\\b.*|(n?varchar|varbinary|\\w+ varying)(\\(\\d{5,}.*)?");
  }

  /**
   * An expression for about how many bytes a column of a {@linkplain #isLongType long type} holds.
   */
  default String sizeOf(String column, String type) {
    return "octet_length(" + column + ")";
  }

  /**
   * An expression for a member of a JSON document, if the database can read JSON. Two are equal
   * only if the values are. It is null if the member is missing, and may be where it cannot tell.
   *
   * @param names lead to the member through nested objects
   */
  default Optional<Sql> jsonMember(String document, List<String> names) {
    return Optional.empty();
  }

  /** An expression for some bytes as hex digits. */
  String hex(String bytes);

  /** An expression for the last two segments of an id. */
  String lastTwoSegments(String id);

  /** An expression for an id without its first segment and its last two. */
  String innerSegments(String id);

  // Locks and transactions

  /** The clause that ends a select with the given lock. */
  String clause(RowLock lock);

  /** The same for a select with outer joins. It locks at least the table with the alias. */
  default String clause(RowLock lock, String alias) {
    return clause(lock);
  }

  /**
   * The clause that locks rows exclusively, and leaves out those that another transaction has
   * locked.
   */
  String lockUnlessLocked();

  /**
   * Chooses the lock for one kind of reference.
   *
   * @param constrained whether a foreign key leads to the table that has the target's mark
   * @param toKey whether the reference holds the target's primary key
   * @param forbidsRemove whether the target may not be removed while it is referred to
   */
  ReferenceLock referenceLock(boolean constrained, boolean toKey, boolean forbidsRemove);

  /** Whether a row's update makes those wait who write a foreign key to it. */
  default boolean updatesBlockReferences() {
    return true;
  }

  /** Whether writing a foreign key locks its target against a delete. */
  default boolean foreignKeysLock() {
    return true;
  }

  /**
   * Whether a transaction can write over rows that its plain selects do not show yet, as under
   * InnoDB's repeatable read. The other databases either show the rows or fail the write.
   */
  default boolean readsLagBehindWrites() {
    return false;
  }

  /**
   * Whether, although {@link #readsLagBehindWrites}, the application's statements fail on a row
   * that is newer than the snapshot.
   */
  default boolean checksSnapshot(SharedSessionContractImplementor session) {
    return false;
  }

  /** One of the library's statements, in a form that {@link #checksSnapshot} does not fail. */
  default String withoutSnapshotCheck(SharedSessionContractImplementor session, String sql) {
    return sql;
  }

  /** The same for the locking reads that Hibernate runs for the library. */
  default <T extends @Nullable Object> T withoutSnapshotCheck(
      SharedSessionContractImplementor session, Supplier<T> reads) {
    return reads.get();
  }

  /** Whether a statement that fails takes its whole transaction with it. */
  default boolean abortsOnError() {
    return false;
  }

  /**
   * Makes a new transaction see what others commit while it waits for a lock, lock no gaps, and not
   * wait for ever for its own caller. It must be the transaction's first work.
   */
  void useReadCommitted(SharedSessionContractImplementor session);

  /**
   * The cluster that a session's server is a node of, if the other nodes do not see its locks.
   *
   * @throws SmartIdException if the connection is not safe to use on that cluster
   */
  default Optional<Cluster> cluster(SharedSessionContractImplementor session) {
    return Optional.empty();
  }

  // Query plans

  /** The clauses that limit a result. */
  RowLimits limits();

  /** How a select reads rows that the library has in memory. */
  RowSets rowSets();

  /** Several statements as one, if the driver's defaults allow that. */
  default @Nullable Sql together(SharedSessionContractImplementor session, List<Sql> statements) {
    return null;
  }

  /** Two selects, between which others are planned for their tables' present sizes. */
  record FreshPlans(Sql begin, Sql end) {}

  /** Like {@link #planAfresh}, for some selects inside the application's transaction. */
  default Optional<FreshPlans> freshPlans() {
    return Optional.empty();
  }

  /** The selects of many entities' versions at once. */
  VersionQueries versionQueries();

  /**
   * A statement that has this transaction's others planned for their tables' present sizes, if that
   * takes one.
   */
  default Optional<Sql> planAfresh() {
    return Optional.empty();
  }

  /** Whether to test a subquery by {@code exists}. */
  default boolean prefersExists() {
    return false;
  }

  /** Begins a long list of keys of several columns. */
  default String beforeManyKeys(KeyColumns key, String source) {
    return "";
  }

  /** Follows a table in a locking select by key, where a scan would lock unrelated rows. */
  default String primaryKeyHint() {
    return "";
  }

  /**
   * Like {@link #primaryKeyHint}, for a select by other columns. It may take a statement to find.
   */
  default String indexHint(SharedSessionContractImplementor session, KeyColumns columns) {
    return "";
  }

  /** Like {@link #primaryKeyHint}, for a select by an index that the library defines. */
  default String namedIndexHint(String index) {
    return "";
  }

  /**
   * A condition that continues a sorted select after a row, in a form that an index can serve.
   *
   * @param columns the columns of the order, which are unique together
   * @param values that row's value for each
   */
  default Sql after(boolean descending, List<String> columns, List<Sql.Parameter> values) {
    String follows = descending ? " < " : " > ";
    Sql sql = new Sql("");
    int last = columns.size() - 1;
    for (int i = 0; i < last; i++) {
      String column = columns.get(i);
      sql.add(column + (descending ? " <= ?" : " >= ?"), values.get(i))
          .add(" and (" + column + follows + "? or ", values.get(i));
    }
    return sql.add(columns.get(last) + follows + "?" + ")".repeat(last), values.get(last));
  }

  /** A test of a leading column of the index that a select walks {@link #after} a row. */
  default Sql isFixed(String column, Sql.Parameter value) {
    return new Sql("").add(column + " = ?", value);
  }

  /**
   * The columns to order by, so that a select walks an index.
   *
   * @param fixed the leading columns of the index, which the condition fixes
   */
  default List<String> indexOrder(List<String> fixed, List<String> rest) {
    return Stream.concat(fixed.stream(), rest.stream()).toList();
  }

  /**
   * Orders a select and keeps a page of it, where an index has only the start of the order. The
   * database should read no more than the page, and the rows that the index ties with its last.
   *
   * @param fixed as in {@link #indexOrder}
   * @param continued whether the select starts {@link #after} a row, and so tests those columns
   *     with {@link #isFixed}
   * @param indexed how many columns of the order follow those in the index
   */
  default Sql pageByIndex(
      Sql select,
      List<String> fixed,
      boolean continued,
      List<String> order,
      int indexed,
      Paging paging) {
    return select.add(
        limits()
            .page(
                paging,
                continued
                    ? Stream.concat(fixed.stream(), order.stream()).toList()
                    : indexOrder(fixed, order)));
  }

  // Writes

  /** The statements of the fast route to a version. */
  CheckedInserts checkedInserts();

  /**
   * Inserts rows in as few round trips as the driver allows.
   *
   * @param into the table, and its columns in parentheses
   */
  default void insertAll(
      SharedSessionContractImplementor session, String into, List<List<Sql.Parameter>> rows) {
    if (!rows.isEmpty()) {
      Jdbc.batch(session, "insert into " + into + " values " + Sql.row(rows.get(0).size()), rows);
    }
  }

  /**
   * Inserts some hundreds of rows at most, unless their keys are taken, and returns how many were
   * free. Unlike a failed insert, that leaves the transaction usable. Where another transaction has
   * just inserted a key, it waits to see whether that commits.
   *
   * @param into the table, and its columns in parentheses
   */
  int insertAllAbsent(
      SharedSessionContractImplementor session, String into, List<List<Sql.Parameter>> rows);

  /**
   * Like {@link #insertAllAbsent}, for one row that many may race for.
   *
   * @param key any text that tells this row's key from others
   */
  default boolean insertAbsent(
      SharedSessionContractImplementor session, String into, String key, List<Sql.Parameter> row) {
    return insertAllAbsent(session, into, List.of(row)) == 1;
  }

  /**
   * A statement that inserts rows, and overwrites those whose key is taken. It looks for them only
   * by their exact primary key, so it locks no range.
   *
   * @param guard a column that is never null. A stored row with the same value in it stays as it
   *     is.
   * @param rows a {@code values} clause or a select, with the key, the values and the guard
   */
  Sql upsert(String table, List<String> key, List<String> values, String guard, Sql rows);

  /**
   * Inserts a row, or returns false as soon as it can if another has its key, committed or not. The
   * transaction must then roll back. It bypasses Hibernate, which would log the failure.
   *
   * @param into the table, and its columns in parentheses
   * @param lock a number that stands for the key
   */
  boolean tryInsert(Connection connection, String into, long lock, List<Object> values)
      throws SQLException;

  /** Like {@link #tryInsert}, for an update or delete of one row. It may wait for a lock on it. */
  boolean tryWrite(Connection connection, String write, List<Object> values) throws SQLException;

  /** Begins a delete by primary key, which must not wait for the rows that others are inserting. */
  default String deleteByKeyFrom(String table) {
    return "delete from " + table;
  }

  /** Begins a delete of rows that refer to each other, and that nothing else refers to. */
  default String deleteCycleFrom(String table) {
    return "delete from " + table;
  }

  /** Whether {@link #deleteCycleFrom} takes more than a row that refers to itself. */
  default boolean deletesCycles() {
    return true;
  }

  /**
   * Deletes ranges of a table's primary key, each only if a select from the same table finds a row,
   * and returns the row counts. It does not wait for the row that follows a range.
   *
   * @param range the condition for one range
   */
  default int[] deleteRanges(
      SharedSessionContractImplementor session,
      String table,
      String range,
      String select,
      List<Range> ranges) {
    return Jdbc.batch(
        session,
        "delete from %s where %s and exists (%s)".formatted(table, range, select),
        ranges.stream().map(Range::parameters).toList());
  }

  /**
   * One range to delete.
   *
   * @param parameters those of the condition, and then those of the select
   * @param size the most rows that it has
   */
  record Range(List<Sql.Parameter> parameters, long size) {}

  // The schema

  /** The quoted names of a table's columns that any update of their row sets. */
  List<String> autoUpdatedColumns(SharedSessionContractImplementor session, String table);

  /**
   * The unique indexes of a table that say more than JDBC tells: included columns, prefixes and the
   * like. Each name comes with the most columns that the index's key can have.
   *
   * @param table as SQL names it
   * @param name as the catalog spells it; so is {@code schema}
   */
  Map<String, Integer> indexesWithOptions(
      Connection connection, String table, @Nullable String schema, String name)
      throws SQLException;

  /**
   * A select of the constraint that an index stands for, where their names differ. It takes the
   * index's name.
   */
  default @Nullable String constraintOfIndex() {
    return null;
  }

  /**
   * The statement that drops an index which the library has named.
   *
   * @param schema the prefix of the table's schema, with its dot, or nothing
   */
  default String dropIndex(String table, String schema, String index) {
    return "drop index " + schema + index;
  }

  RepeatableDdl ddl();

  /** The triggers that capture outside SQL. */
  CaptureSql capture();

  /**
   * The type of a hidden column, which {@code select *} and an insert without a column list leave
   * out where the database can.
   */
  default String hiddenColumnType() {
    return "bigint";
  }

  /**
   * A select of the names of a table's invisible columns, if there are such. It takes a schema and
   * a table, as the catalog spells them.
   */
  default @Nullable String invisibleColumns() {
    return null;
  }

  /**
   * Orders the statements that replace indexes. A foreign key may need the new one before the old
   * one can go.
   */
  default List<String> replacing(List<String> drops, List<String> additions) {
    return Stream.concat(additions.stream(), drops.stream()).toList();
  }

  /** What must follow the dialect's {@code generated always as}, for a column with an index. */
  default String afterGeneratedAs(Dialect dialect) {
    return "";
  }

  /** Ends an index so that it leaves out the rows that lack a column, where the database can. */
  default Optional<String> indexOnlyWith(String column) {
    return Optional.empty();
  }

  /**
   * A select of the name and the expression of each generated column. It takes a schema and a
   * table, as the catalog spells them.
   */
  String generatedColumns();

  /**
   * Whether a column that an earlier release generated by {@link #innerSegments} holds wrong
   * values, or is going to.
   *
   * @param stored reads the column's expression from the catalog
   * @param right the expression that the column should have
   */
  default boolean miscomputes(
      SharedSessionContractImplementor session,
      String table,
      String column,
      Supplier<String> stored,
      String right) {
    return false;
  }
}
