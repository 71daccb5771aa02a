package dev.smartid.hibernate.internal.db;

import static java.util.stream.Collectors.joining;

import dev.smartid.SmartIdException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.hibernate.dialect.Dialect;
import org.hibernate.dialect.H2Dialect;
import org.hibernate.dialect.MariaDBDialect;
import org.hibernate.dialect.PostgreSQLDialect;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * What differs between the supported databases. Longer SQL that differs has classes of its own in
 * this package, and no other package asks which database it is.
 */
public enum Database {
  H2(null, "varchar(%d)", "character varying", "timestamp(6) with time zone", " for update"),
  POSTGRESQL("C", "varchar(%d)", "text", "timestamp(6) with time zone", " for key share"),
  MARIADB(
      "ascii_bin",
      "varchar(%d) character set utf8mb4 collate utf8mb4_bin",
      "longtext character set utf8mb4 collate utf8mb4_bin",
      "datetime(6)",
      " lock in share mode") {
    @Override
    public boolean readsLagBehindWrites() {
      return true;
    }

    @Override
    public boolean matchesTextLoosely() {
      return true;
    }

    @Override
    public String primaryKeyHint() {
      return " force index (primary)";
    }

    @Override
    public String indexHint(SharedSessionContractImplementor session, KeyColumns columns) {
      List<String> names = new ArrayList<>();
      Sql indexes =
          new Sql("show index from " + columns.table())
              .add(
                  " where Seq_in_index = 1 and Column_name = ?",
                  Sql.value(SqlColumn.bare(columns.names().get(0))));
      Jdbc.query(session, indexes, row -> names.add(row.getString("Key_name")));
      return names.isEmpty() ? "" : " force index (`" + names.get(0) + "`)";
    }

    @Override
    public String namedIndexHint(String index) {
      return " force index (" + index + ")";
    }

    @Override
    public Object timeValue(Instant time) {
      return LocalDateTime.ofInstant(time, ZoneOffset.UTC);
    }

    @Override
    public Instant readTime(ResultSet row, int position) throws SQLException {
      return row.getObject(position, LocalDateTime.class).toInstant(ZoneOffset.UTC);
    }
  };

  private static final String SETTING = "smartid.database";

  private final @Nullable String idCollation;
  private final String textType;
  private final String documentType;
  private final String timeType;
  private final String shareLock;

  Database(
      @Nullable String idCollation,
      String textType,
      String documentType,
      String timeType,
      String shareLock) {
    this.idCollation = idCollation;
    this.textType = textType;
    this.documentType = documentType;
    this.timeType = timeType;
    this.shareLock = shareLock;
  }

  /**
   * The database that the settings name, or else the one of the dialect.
   *
   * @throws SmartIdException if there is none
   */
  public static Database of(Dialect dialect, Map<String, Object> settings) {
    String named = Objects.toString(settings.get(SETTING), "").strip();
    if (!named.isEmpty()) {
      return Arrays.stream(values())
          .filter(database -> database.name().equalsIgnoreCase(named))
          .findFirst()
          .orElseThrow(
              () ->
                  new SmartIdException(
                      "%s: '%s' is not a supported database. Use h2, postgresql or mariadb."
                          .formatted(SETTING, named)));
    }
    if (dialect instanceof H2Dialect) {
      return H2;
    }
    if (dialect instanceof PostgreSQLDialect) {
      return POSTGRESQL;
    }
    if (dialect instanceof MariaDBDialect) {
      return MARIADB;
    }
    throw new SmartIdException(
        "%s is not supported. If the database takes the SQL of h2, postgresql or mariadb, set %s to that name."
            .formatted(dialect.getClass().getSimpleName(), SETTING));
  }

  /** The collation that compares ids byte by byte, where the default does not. */
  public @Nullable String idCollation() {
    return idCollation;
  }

  /** The column type for short text in any script. */
  public String textType(int length) {
    return String.format(Locale.ROOT, textType, length);
  }

  /** The column type for a JSON document that must come back as it was written. */
  public String documentType() {
    return documentType;
  }

  /** The column type for bytes of any length. */
  public String binaryType() {
    return switch (this) {
      case H2 -> "binary varying";
      case POSTGRESQL -> "bytea";
      case MARIADB -> "longblob";
    };
  }

  /** The column type for an instant. */
  public String timeType() {
    return timeType;
  }

  /** The clause that ends a select with the given lock. */
  public String clause(RowLock lock) {
    return switch (lock) {
      case NONE -> "";
      case CURRENT -> readsLagBehindWrites() ? shareLock : "";
      case SHARE -> shareLock;
      case UPDATE -> this == POSTGRESQL ? " for no key update" : " for update";
      case EXCLUSIVE -> " for update";
    };
  }

  /** The same for a select with outer joins, where PostgreSQL can lock only the first table. */
  public String clause(RowLock lock, String alias) {
    String clause = clause(lock);
    return this == POSTGRESQL && !clause.isEmpty() ? clause + " of " + alias : clause;
  }

  /**
   * Whether a transaction can write over rows that its plain selects do not show yet, as under
   * InnoDB's repeatable read. The other databases either show the rows or fail the write.
   */
  public boolean readsLagBehindWrites() {
    return false;
  }

  /** Whether the default collation takes other spellings of a text for equal. */
  public boolean matchesTextLoosely() {
    return false;
  }

  /**
   * Whether to look up many keys by a lateral join. PostgreSQL answers a list of values for the
   * first column of an index by scanning the table, until it has statistics, which a first big load
   * lacks.
   */
  public boolean looksUpLaterally() {
    return this == POSTGRESQL;
  }

  /**
   * Whether an order should also name the leading columns of an index that the condition fixes. H2
   * walks the index only if it does, and MariaDB only if it does not.
   */
  public boolean ordersByFixedColumns() {
    return this != MARIADB;
  }

  /**
   * A statement that has this transaction's others planned for their tables' present sizes, if that
   * takes one. PostgreSQL keeps a scan that it chose for a small table until the table is analyzed.
   */
  public Optional<Sql> planAfresh() {
    return this == POSTGRESQL
        ? Optional.of(new Sql("set local plan_cache_mode = force_custom_plan"))
        : Optional.empty();
  }

  /**
   * A number column, for a condition beside a list of values for the first column of its index. H2
   * takes the list to the index only if no other condition can use that index.
   */
  public String besideList(String column) {
    return this == H2 ? column + " + 0" : column;
  }

  /**
   * Whether to test a subquery by {@code exists}. Under "not" or "or", PostgreSQL scans the result
   * of an {@code in} for each row, once that outgrows its work_mem.
   */
  public boolean prefersExists() {
    return this == POSTGRESQL;
  }

  /**
   * Begins a long list of keys of several columns. PostgreSQL would nest a condition for each, and
   * overflow its stack. So it gets a table, whose first row is empty and has the columns' types.
   */
  public String beforeManyKeys(KeyColumns key, String source) {
    return this != POSTGRESQL
        ? ""
        : key.names().stream()
            .map(name -> "(select k." + name + " from " + source + " k where false)")
            .collect(joining(", ", "values (", "),"));
  }

  /** Whether an index can have a condition. */
  public boolean hasPartialIndexes() {
    return this == POSTGRESQL;
  }

  /** Whether a statement that fails takes its whole transaction with it. */
  public boolean abortsOnError() {
    return this == POSTGRESQL;
  }

  /** Whether the driver sends statements that a semicolon joins in one round trip, by default. */
  public boolean sendsStatementsTogether() {
    return this == POSTGRESQL;
  }

  /**
   * Whether an insert can return its row as the statement leaves it. A trigger of PostgreSQL's can
   * change it afterwards.
   */
  public boolean insertReturnsStoredRow(Dialect dialect) {
    return dialect instanceof MariaDBDialect && dialect.getVersion().isSameOrAfter(10, 5);
  }

  /** Ends an insert so that it returns columns. Empty if only JDBC's generated keys do that. */
  public String returning(List<String> columns) {
    return this == H2 ? "" : " returning " + String.join(", ", columns);
  }

  /**
   * A join that reads its left table first. It may keep the rows that have no match, which the
   * statement's condition must then drop.
   */
  public String orderedJoin() {
    return this == MARIADB ? " straight_join " : " left join ";
  }

  /** Follows a table in a locking select by key, where a scan would lock unrelated rows. */
  public String primaryKeyHint() {
    return "";
  }

  /**
   * Like {@link #primaryKeyHint}, for a select by other columns. It may take a statement to find.
   */
  public String indexHint(SharedSessionContractImplementor session, KeyColumns columns) {
    return "";
  }

  /** Like {@link #primaryKeyHint}, for a select by an index that the library defines. */
  public String namedIndexHint(String index) {
    return "";
  }

  /** What to cast the text of a whole number to. */
  public String wholeNumberType() {
    return this == MARIADB ? "signed" : "bigint";
  }

  /** An expression for some bytes as hex digits. */
  public String hex(String bytes) {
    return switch (this) {
      case H2 -> "rawtohex(" + bytes + ")";
      case POSTGRESQL -> "encode(" + bytes + ", 'hex')";
      case MARIADB -> "hex(" + bytes + ")";
    };
  }

  /** An expression for the last two segments of an id. */
  public String lastTwoSegments(String id) {
    return switch (this) {
      case H2 -> "regexp_substr(" + id + ", '(?<=@)[^@]*@[^@]*$')";
      case POSTGRESQL -> "substring(" + id + " from '[^@]*@[^@]*$')";
      case MARIADB -> "substring_index(" + id + ", '@', -2)";
    };
  }

  /** An expression for an id without its first segment and its last two. */
  public String innerSegments(String id) {
    return switch (this) {
      // Its regexp_replace stops at the first match in PostgreSQL mode.
      case H2 -> "regexp_substr(" + id + ", '(?<=@).*(?=@[^@]*@[^@]*$)')";
      case POSTGRESQL -> "regexp_replace(" + id + ", '^[^@]*@|@[^@]*@[^@]*$', '', 'g')";
      case MARIADB ->
          "substring(left(%1$s, length(%1$s) - length(%2$s) - 1), locate('@', %1$s) + 1)"
              .formatted(id, lastTwoSegments(id));
    };
  }

  /**
   * A select of the constraint that an index stands for, where their names differ. It takes the
   * index's name.
   */
  public @Nullable String constraintOfIndex() {
    return this == H2
        ? "select CONSTRAINT_NAME from INFORMATION_SCHEMA.TABLE_CONSTRAINTS where CONSTRAINT_TYPE = 'UNIQUE' and INDEX_NAME = ?"
        : null;
  }

  /**
   * The statements that drop a unique index, and the constraint that it may stand for.
   *
   * @param schema the prefix of the table's schema, with its dot, or nothing
   */
  public List<String> dropUnique(String table, String schema, String index, String constraint) {
    return this == MARIADB
        ? List.of("alter table %s drop index `%s`".formatted(table, index))
        : List.of(
            "alter table %s drop constraint if exists \"%s\"".formatted(table, constraint),
            "drop index if exists %s\"%s\"".formatted(schema, index));
  }

  /**
   * Orders the statements that replace indexes. MariaDB may need the new one for a foreign key
   * before the old one can go, and H2 renames the old one when its table is altered.
   */
  public List<String> replacing(List<String> drops, List<String> additions) {
    return (this == H2 ? Stream.of(drops, additions) : Stream.of(additions, drops))
        .flatMap(List::stream)
        .toList();
  }

  /**
   * The first statements of a transaction that removes data. It must see what others commit while
   * it waits for a lock, lock no gaps, and not wait for ever for its own caller.
   */
  public List<String> beforeRemoving() {
    String isolation = "set transaction isolation level read committed";
    return switch (this) {
      case H2 -> List.of(); // which is its default, and cannot be set for one transaction
      case POSTGRESQL -> List.of(isolation, "set local lock_timeout = '50s'");
      case MARIADB -> List.of(isolation);
    };
  }

  /**
   * Begins a delete of rows that refer to each other, and that nothing else refers to. InnoDB
   * checks row by row.
   */
  public String deleteCycleFrom(String table) {
    return (this == MARIADB ? "set statement foreign_key_checks = 0 for " : "")
        + "delete from "
        + table;
  }

  /** Whether {@link #deleteCycleFrom} takes more than a row that refers to itself. */
  public boolean deletesCycles() {
    return this != H2;
  }

  /** Whether writing a foreign key locks its target against a delete. */
  public boolean foreignKeysLock() {
    return this != H2;
  }

  /** An insert that yields to a row with its key. */
  String insertUnlessTaken(String target, String values) {
    return switch (this) {
      case H2 -> "insert into %s values (%s)".formatted(target, values);
      case POSTGRESQL ->
          "insert into %s select %s where pg_try_advisory_xact_lock(?) on conflict do nothing"
              .formatted(target, values);
      case MARIADB -> "insert ignore into %s values (%s)".formatted(target, values);
    };
  }

  /**
   * Whether {@link #insertUnlessTaken} ends in the number of a lock to try, as an insert always
   * waits for another.
   */
  boolean locksBeforeInsert() {
    return this == POSTGRESQL;
  }

  /** A write that gives up at once on a lock, where a statement can say so. */
  String withoutWaiting(String write) {
    return this == MARIADB ? "set statement innodb_lock_wait_timeout = 0 for " + write : write;
  }

  /**
   * A select of the milliseconds for {@link #setLockTimeout}, where only a connection can say so.
   */
  @Nullable String lockTimeoutQuery() {
    return this == H2 ? "select lock_timeout()" : null;
  }

  String setLockTimeout(int milliseconds) {
    return "set lock_timeout " + milliseconds;
  }

  /**
   * Whether a write met a duplicate key, one that its snapshot does not show, or a lock that it did
   * not wait for.
   */
  boolean meansTaken(SQLException failure) {
    return (this == MARIADB && failure.getErrorCode() == 1205)
        || List.of("23505", "40001", "HYT00", "90131")
            .contains(String.valueOf(failure.getSQLState()));
  }

  /** What to bind for an instant. */
  public Object timeValue(Instant time) {
    return time.atOffset(ZoneOffset.UTC);
  }

  /** Reads what {@link #timeValue} bound. */
  public Instant readTime(ResultSet row, int position) throws SQLException {
    return row.getObject(position, OffsetDateTime.class).toInstant();
  }
}
