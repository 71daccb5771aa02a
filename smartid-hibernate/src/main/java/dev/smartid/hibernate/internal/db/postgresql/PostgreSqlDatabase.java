package dev.smartid.hibernate.internal.db.postgresql;

import static java.util.stream.Collectors.joining;

import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.internal.db.CaptureSql;
import dev.smartid.hibernate.internal.db.CheckedInserts;
import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.LargeObjectSql;
import dev.smartid.hibernate.internal.db.PlainJdbc;
import dev.smartid.hibernate.internal.db.ReferenceLock;
import dev.smartid.hibernate.internal.db.RepeatableDdl;
import dev.smartid.hibernate.internal.db.RowLimits;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.RowSecurity;
import dev.smartid.hibernate.internal.db.RowSets;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.db.VersionQueries;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.dialect.Dialect;
import org.hibernate.dialect.PostgreSQLDialect;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.type.descriptor.WrapperOptions;
import org.jspecify.annotations.Nullable;

/** PostgreSQL. */
public final class PostgreSqlDatabase implements Database {
  private static final RowLimits LIMITS = new RowLimits(new PostgreSQLDialect());

  /** A duplicate key, and a row that the transaction's snapshot does not show. */
  private static final Set<String> CONFLICTS = Set.of("23505", "40001");

  private static final String INDEX_OPTIONS =
      """
      select x.relname, i.indnkeyatts
      from pg_catalog.pg_index i
      join pg_catalog.pg_class x on x.oid = i.indexrelid
      join pg_catalog.pg_class t on t.oid = i.indrelid
      join pg_catalog.pg_namespace n on n.oid = t.relnamespace
      where n.nspname = ? and t.relname = ? and i.indisunique
        and (i.indnkeyatts < i.indnatts or not i.indimmediate or i.indisreplident
          or pg_catalog.pg_get_indexdef(i.indexrelid) like '% NULLS NOT DISTINCT%'
          or exists (
            select 1 from pg_catalog.generate_series(0, i.indnkeyatts - 1) k
            join pg_catalog.pg_attribute a on a.attrelid = t.oid and a.attnum = i.indkey[k]
            join pg_catalog.pg_opclass o on o.oid = i.indclass[k]
            where a.attcollation <> i.indcollation[k] or not o.opcdefault))
      """;

  private final RowSecurity rowSecurity = new PostgreSqlRowSecurity();

  @Override
  public CaptureSql capture() {
    return new PostgreSqlCapture();
  }

  @Override
  public CheckedInserts checkedInserts() {
    return new PostgreSqlCheckedInserts();
  }

  @Override
  public String idCollation() {
    return "C";
  }

  @Override
  public String documentType() {
    return "text";
  }

  @Override
  public String binaryType() {
    return "bytea";
  }

  /** The driver rounds to microseconds, and the server rounds again. */
  @Override
  public BigDecimal storedFraction(BigDecimal fraction, int digits) {
    return fraction.setScale(6, RoundingMode.HALF_UP).setScale(digits, RoundingMode.HALF_UP);
  }

  /**
   * The driver changes from text to binary once it has run a statement five times, and then gives a
   * {@code Double} from a {@code real} further digits.
   */
  @Override
  public @Nullable Object readForDocument(
      SqlColumn column, ResultSet row, int position, WrapperOptions options) throws SQLException {
    Object value = column.read(row, position, options);
    return value instanceof Double && row.getMetaData().getColumnType(position) == Types.REAL
        ? Double.valueOf(Float.toString(row.getFloat(position)))
        : value;
  }

  @Override
  public void bindUntyped(PreparedStatement statement, int position, Object value)
      throws SQLException {
    statement.setObject(position, inputText(value), Types.OTHER);
  }

  private static String inputText(Object value) {
    if (value instanceof Object[] array) {
      return Arrays.stream(array)
          .map(PostgreSqlDatabase::elementText)
          .collect(joining(",", "{", "}"));
    }
    return value instanceof byte[] bytes
        ? "\\x" + HexFormat.of().formatHex(bytes)
        : value.toString();
  }

  private static String elementText(@Nullable Object element) {
    if (element == null) {
      return "null";
    }
    String text = inputText(element);
    return element instanceof Object[]
        ? text
        : '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  @Override
  public boolean isLongType(String type) {
    return type.matches("(oid|bytea|jsonb)\\b.*") || Database.super.isLongType(type);
  }

  /** A large object's column has its number, which Hibernate 5 stored as text. */
  @Override
  public String sizeOf(String column, String type) {
    return switch (type) {
      case "bytea" -> "octet_length(" + column + ")";
      case "oid" ->
          "case when cast(%1$s as text) ~ '^[1-9][0-9]{0,9}$' then octet_length(lo_get(cast(cast(%1$s as text) as oid))) end"
              .formatted(column);
      default -> "octet_length(cast(" + column + " as text))";
    };
  }

  /** Unlike {@code jsonb}, {@code json} keeps the text, and only scans it. */
  @Override
  public Optional<Sql> jsonMember(String document, List<String> names) {
    return Optional.of(
        new Sql(
                "cast(json_extract_path(cast("
                    + document
                    + " as json)"
                    + ", ?".repeat(names.size())
                    + ") as text)")
            .bind(names.stream().map(Sql::text).toList()));
  }

  @Override
  public String hex(String bytes) {
    return "encode(" + bytes + ", 'hex')";
  }

  @Override
  public String lastTwoSegments(String id) {
    return "substring(" + id + " from '[^@]*@[^@]*$')";
  }

  @Override
  public String innerSegments(String id) {
    return "regexp_replace(" + id + ", '^[^@]*@|@[^@]*@[^@]*$', '', 'g')";
  }

  /** Hibernate's dialect has no word for a key share lock, and only one for the two others. */
  @Override
  public String clause(RowLock lock) {
    return switch (lock) {
      case NONE, CURRENT -> "";
      case SHARE -> " for key share";
      case UPDATE -> " for no key update";
      case EXCLUSIVE -> " for update";
    };
  }

  @Override
  public String lockUnlessLocked() {
    return clause(RowLock.EXCLUSIVE) + " skip locked";
  }

  /** PostgreSQL cannot lock the optional side of an outer join. */
  @Override
  public String clause(RowLock lock, String alias) {
    String clause = clause(lock);
    return clause.isEmpty() ? "" : clause + " of " + alias;
  }

  /** A locking read needs the right to update, which the foreign key's own lock does not. */
  @Override
  public ReferenceLock referenceLock(boolean constrained, boolean toKey, boolean forbidsRemove) {
    return new ReferenceLock(constrained && !forbidsRemove ? RowLock.NONE : RowLock.SHARE, false);
  }

  @Override
  public boolean updatesBlockReferences() {
    return false;
  }

  @Override
  public boolean abortsOnError() {
    return true;
  }

  @Override
  public void useReadCommitted(SharedSessionContractImplementor session) {
    Jdbc.update(
        session,
        new Sql("set transaction isolation level read committed; set local lock_timeout = '50s'"));
  }

  /** PostgreSQL keeps a scan that it chose for a small table until the table is analyzed. */
  @Override
  public Optional<Sql> planAfresh() {
    return Optional.of(new Sql("set local plan_cache_mode = force_custom_plan"));
  }

  /** The application's own mode is kept in a setting meanwhile. */
  @Override
  public Optional<FreshPlans> freshPlans() {
    return Optional.of(
        new FreshPlans(
            new Sql(
                "select set_config('plan_cache_mode', 'force_custom_plan', true) where set_config('smartid.plan_cache_mode', current_setting('plan_cache_mode'), true) is not null"),
            new Sql(
                "select set_config('plan_cache_mode', current_setting('smartid.plan_cache_mode'), true)")));
  }

  /**
   * Under "not" or "or", PostgreSQL scans the result of an {@code in} for each row, once that
   * outgrows its work_mem.
   */
  @Override
  public boolean prefersExists() {
    return true;
  }

  /**
   * PostgreSQL would nest a condition for each key, and overflow its stack. So it gets a table,
   * whose first row is empty and has the columns' types.
   */
  @Override
  public String beforeManyKeys(KeyColumns key, String source) {
    return key.names().stream()
        .map(name -> "(select k." + name + " from " + source + " k where false)")
        .collect(joining(", ", "values (", "),"));
  }

  /**
   * The planner estimates a comparison of rows by their first column. With a strict one it would
   * expect none of the rows that share that value, and so read and sort them all.
   */
  @Override
  public Sql after(boolean descending, List<String> columns, List<Sql.Parameter> values) {
    String own = "(" + String.join(", ", columns) + ")";
    String given = Sql.row(columns.size());
    return new Sql(own + (descending ? " <= " : " >= ") + given + " and " + own + " <> " + given)
        .bind(values)
        .bind(values);
  }

  /**
   * Right after a bulk statement the planner expects few rows, and would read and sort them all. So
   * the inner select needs no sort, and hides its limit, which makes the planner prefer a quick
   * start.
   */
  @Override
  public Sql pageByIndex(
      Sql select,
      List<String> fixed,
      boolean continued,
      List<String> order,
      int indexed,
      Paging paging) {
    return new Sql("select * from (")
        .add(select)
        .add(RowLimits.orderBy(order.subList(0, indexed), paging.newestFirst()))
        .add(" fetch first (select ?) rows with ties) v", Sql.value(paging.fromStart().limit()))
        .add(limits().page(paging, order));
  }

  @Override
  public Sql upsert(String table, List<String> key, List<String> values, String guard, Sql rows) {
    List<String> written = Stream.concat(values.stream(), Stream.of(guard)).toList();
    String columns = String.join(", ", key) + ", " + String.join(", ", written);
    return new Sql("insert into " + table + " as o (" + columns + ")")
        .add(rows)
        .add(" on conflict (" + String.join(", ", key) + ") do update set ")
        .add(
            written.stream().map(column -> column + " = excluded." + column).collect(joining(", ")))
        .add(" where o." + guard + " <> excluded." + guard);
  }

  @Override
  public int insertAllAbsent(
      SharedSessionContractImplementor session, String into, List<List<Sql.Parameter>> rows) {
    return Jdbc.update(
        session, new Sql("insert into " + into).values(rows).add(" on conflict do nothing"));
  }

  /** An insert always waits for another of its key, so it tries an advisory lock first. */
  @Override
  public boolean tryInsert(Connection connection, String into, long lock, List<Object> values)
      throws SQLException {
    return tryWrite(
        connection,
        "insert into %s select %s where pg_try_advisory_xact_lock(?) on conflict do nothing"
            .formatted(into, "?" + ",?".repeat(values.size() - 1)),
        Stream.concat(values.stream(), Stream.of(lock)).toList());
  }

  @Override
  public boolean tryWrite(Connection connection, String write, List<Object> values)
      throws SQLException {
    return PlainJdbc.tryWrite(
        connection, write, values, e -> CONFLICTS.contains(String.valueOf(e.getSQLState())));
  }

  /** PostgreSQL has only triggers for that. */
  @Override
  public List<String> autoUpdatedColumns(SharedSessionContractImplementor session, String table) {
    return List.of();
  }

  @Override
  public String generatedColumns() {
    return "select COLUMN_NAME, GENERATION_EXPRESSION from INFORMATION_SCHEMA.COLUMNS where TABLE_SCHEMA = ? and TABLE_NAME = ? and GENERATION_EXPRESSION <> ''";
  }

  @Override
  public Map<String, Integer> indexesWithOptions(
      Connection connection, String table, @Nullable String schema, String name)
      throws SQLException {
    Map<String, Integer> keySizes = new HashMap<>();
    PlainJdbc.query(
        connection,
        INDEX_OPTIONS,
        row -> keySizes.put(row.getString(1), row.getInt(2)),
        schema,
        name);
    return keySizes;
  }

  /** From PostgreSQL 18 on, Hibernate would make the column virtual, which can have no index. */
  @Override
  public String afterGeneratedAs(Dialect dialect) {
    return dialect.generatedAs("").endsWith("stored") ? "" : " stored";
  }

  @Override
  public Optional<String> indexOnlyWith(String column) {
    return Optional.of("where " + column + " is not null");
  }

  /** The one plan that it keeps for a parameter would expect a third of the table, and scan it. */
  @Override
  public Sql timeBound(Instant time) {
    return new Sql("timestamp with time zone '" + time + "'");
  }

  @Override
  public RowSets rowSets() {
    return new PostgreSqlRowSets();
  }

  @Override
  public RowLimits limits() {
    return LIMITS;
  }

  @Override
  public Sql together(SharedSessionContractImplementor session, List<Sql> statements) {
    Sql sql = new Sql("");
    statements.forEach(each -> sql.add(each).add("; "));
    return sql;
  }

  @Override
  public VersionQueries versionQueries() {
    return new LateralVersionQueries(this);
  }

  @Override
  public RowSecurity rowSecurity() {
    return rowSecurity;
  }

  @Override
  public RepeatableDdl ddl() {
    return new PostgreSqlDdl();
  }

  @Override
  public Optional<LargeObjectSql> largeObjects() {
    return Optional.of(new PostgreSqlLargeObjects());
  }
}
