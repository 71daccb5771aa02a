package dev.smartid.faults.app;

import static dev.smartid.hibernate.EntityVersion.Status.LIVE;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.smartid.faults.app.Reply.Result;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.LongStream;

/** Another service: plain JDBC on a connection of its own, which only the triggers see. */
final class OutsideWriter {
  private static final ObjectMapper JSON = new ObjectMapper();

  private OutsideWriter() {}

  /** Adds to two accounts, in a statement each, and inserts the receipt. */
  static Reply handle(String url, Request request) {
    boolean committing = false;
    try (Connection connection = DriverManager.getConnection(url)) {
      connection.setAutoCommit(false);
      run(
          connection,
          switch (url.split(":", 3)[1]) {
            case "postgresql" -> "select set_config('smartid.actor', ?, false)";
            case "h2" -> "select set(@smartid_actor, ?)";
            default -> "set @smartid_actor = ?, @smartid_transaction = 'transfer'";
          },
          request.attempt());
      long[] keys = LongStream.of(request.subject(), request.other()).sorted().toArray();
      for (long key : keys) {
        run(
            connection,
            "update Account set amount = amount + ? where id = ?",
            request.amount(),
            key);
      }
      List<Effect> effects =
          LongStream.of(keys)
              .mapToObj(key -> new Effect("account@" + key, LIVE, request.amount(), true))
              .toList();
      run(
          connection,
          "insert into Receipt (attempt, effects) values (?, ?)",
          request.attempt(),
          JSON.valueToTree(effects).toString());
      committing = true;
      connection.commit();
      return new Reply(request.attempt(), Result.ACKNOWLEDGED, "");
    } catch (SQLException e) {
      Result result = Failures.resultOf(e, committing);
      return new Reply(request.attempt(), result, result == Result.UNEXPECTED ? e.toString() : "");
    }
  }

  private static void run(Connection connection, String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setObject(i + 1, values[i]);
      }
      statement.execute();
    }
  }
}
