package dev.smartid.hibernate.internal.db.mysql;

import dev.smartid.hibernate.internal.db.PlainJdbc;
import dev.smartid.hibernate.internal.db.innodb.InnoDbDatabase;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.hibernate.dialect.MySQLDialect;

/** MySQL, from 8.4 on. */
public final class MySqlDatabase extends InnoDbDatabase {
  public MySqlDatabase() {
    super(new MySQLDialect());
  }

  /** The driver rounds to microseconds, and the server rounds again. */
  @Override
  public BigDecimal storedFraction(BigDecimal fraction, int digits) {
    return fraction.setScale(6, RoundingMode.HALF_UP).setScale(digits, RoundingMode.HALF_UP);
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

  /** InnoDB checks foreign keys row by row. */
  @Override
  public String deleteCycleFrom(String table) {
    return "delete /*+ SET_VAR(foreign_key_checks = OFF) */ from " + table;
  }
}
