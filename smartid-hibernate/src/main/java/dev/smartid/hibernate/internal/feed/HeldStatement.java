package dev.smartid.hibernate.internal.feed;

import dev.smartid.hibernate.internal.db.JdbcCall;
import java.lang.reflect.Proxy;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Date;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An insert that gives its rows to {@link HeldInserts} instead of executing. It executes after all
 * if a parameter cannot be kept, such as a stream.
 */
final class HeldStatement {
  private final HeldInserts held;
  private final String sql;
  private final PreparedStatement real;
  private final List<List<JdbcCall>> batch = new ArrayList<>();
  private final List<JdbcCall> row = new ArrayList<>();
  private boolean keepsAll = true;

  HeldStatement(HeldInserts held, String sql, PreparedStatement real) {
    this.held = held;
    this.sql = sql;
    this.real = real;
  }

  PreparedStatement asJdbc() {
    return (PreparedStatement)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {PreparedStatement.class},
            (self, method, arguments) -> answer(self, JdbcCall.of(method, arguments)));
  }

  private @Nullable Object answer(Object self, JdbcCall call) throws SQLException {
    if (call.is("equals", 1)) {
      return self == call.arguments().get(0);
    }
    if (keepsAll && call.is("executeUpdate", 0)) {
      held.hold(sql, List.of(List.copyOf(row)));
      return 1;
    }
    if (keepsAll && call.is("executeBatch", 0)) {
      int[] counts = new int[batch.size()];
      Arrays.fill(counts, 1);
      held.hold(sql, batch);
      batch.clear();
      real.clearBatch();
      return counts;
    }
    if (call.setsParameter()) {
      List<@Nullable Object> copies = new ArrayList<>(call.arguments());
      copies.replaceAll(this::copyOf);
      row.add(new JdbcCall(call.method(), copies));
    } else if (call.is("addBatch", 0)) {
      batch.add(List.copyOf(row));
      row.clear(); // Hibernate sets every parameter of the next one
    } else if (call.is("clearBatch", 0)) {
      batch.clear();
    } else if (call.method().getName().startsWith("execute")) {
      held.send();
    }
    return call.on(real);
  }

  /** The next handler may change an object that this one has stored. */
  @SuppressWarnings("JavaUtilDate") // JDBC's times
  private @Nullable Object copyOf(@Nullable Object value) {
    if (value instanceof byte[] bytes) {
      return bytes.clone();
    }
    if (value instanceof Date date) {
      return date.clone();
    }
    if (value instanceof Calendar calendar) {
      return calendar.clone();
    }
    keepsAll &=
        value == null
            || value instanceof String
            || value instanceof Number
            || value instanceof Boolean
            || value instanceof UUID
            || value instanceof TemporalAccessor;
    return value;
  }
}
