package dev.smartid.hibernate.internal.db.mysql;

import dev.smartid.hibernate.internal.db.CaptureSql;
import dev.smartid.hibernate.internal.db.CheckedInserts;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.PlainJdbc;
import dev.smartid.hibernate.internal.db.RepeatableDdl;
import dev.smartid.hibernate.internal.db.RowSets;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.innodb.InnoDbDatabase;
import dev.smartid.hibernate.internal.db.innodb.InnoDbRowSets;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import org.hibernate.dialect.MySQLDialect;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** MySQL, from 8.4 on. */
public final class MySqlDatabase extends InnoDbDatabase {

  /** With {@link #MAX_ROWS}, this keeps a statement far below the default max_allowed_packet. */
  private static final int MAX_CHARACTERS = 500_000;

  private static final int MAX_ROWS = 500;

  @Override
  public CaptureSql capture() {
    return new MySqlCapture();
  }

  @Override
  public RowSets rowSets() {
    return new InnoDbRowSets(/* readsTemporaryTwice= */ false);
  }

  @Override
  public CheckedInserts checkedInserts() {
    return new MySqlCheckedInserts();
  }

  public MySqlDatabase() {
    super(new MySQLDialect());
  }

  /** The driver rounds to microseconds, and the server rounds again. */
  @Override
  public BigDecimal storedFraction(BigDecimal fraction, int digits) {
    return fraction.setScale(6, RoundingMode.HALF_UP).setScale(digits, RoundingMode.HALF_UP);
  }

  /** By default the driver sends a batch row by row, so one statement gets many rows. */
  @Override
  public void insertAll(
      SharedSessionContractImplementor session, String into, List<List<Sql.Parameter>> rows) {
    int from = 0;
    long characters = 0;
    for (int to = 1; to <= rows.size(); to++) {
      characters += length(rows.get(to - 1));
      if (to == rows.size()
          || to - from == MAX_ROWS
          || characters + length(rows.get(to)) > MAX_CHARACTERS) {
        Jdbc.update(session, new Sql("insert into " + into).values(rows.subList(from, to)));
        from = to;
        characters = 0;
      }
    }
  }

  private static long length(List<Sql.Parameter> row) {
    return row.stream().mapToLong(Sql.Parameter::length).sum();
  }

  /** Only the connection can limit the wait for a lock, and to no less than a second. */
  @Override
  public boolean tryWrite(Connection connection, String write, List<Object> values)
      throws SQLException {
    try (Statement settings = connection.createStatement()) {
      settings.execute(
          "set @smartid_timeout = @@innodb_lock_wait_timeout, innodb_lock_wait_timeout = 1");
      try {
        return PlainJdbc.tryWrite(connection, write, values, InnoDbDatabase::isLockConflict);
      } finally {
        settings.execute("set innodb_lock_wait_timeout = @smartid_timeout");
      }
    }
  }

  @Override
  public RepeatableDdl ddl() {
    return new MySqlDdl();
  }

  /** InnoDB checks foreign keys row by row. */
  @Override
  public String deleteCycleFrom(String table) {
    return "delete /*+ SET_VAR(foreign_key_checks = OFF) */ from " + table;
  }

  /** MySQL reads a number as a double, which tells only 15 digits apart. */
  @Override
  public Optional<Sql> jsonMember(String document, List<String> names) {
    return super.jsonMember(
        "case when %1$s not regexp '[0-9.]{16}' then %1$s end".formatted(document), names);
  }
}
