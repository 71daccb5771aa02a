package dev.smartid.hibernate.retention;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.ReferencedException;
import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.EraseReport;
import dev.smartid.hibernate.Hold;
import dev.smartid.hibernate.Progress;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.SmartListener;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.testing.DatabaseTest;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.hibernate.Session;
import org.junit.jupiter.api.BeforeEach;

/** What the tests of prune, purge, erase and redact share. */
public abstract class RetentionTest extends DatabaseTest {
  protected static final Runnable KILL =
      () -> {
        throw new IllegalStateException("killed");
      };

  protected final List<SmartEvent> events = Collections.synchronizedList(new ArrayList<>());

  @Override
  protected Map<String, Object> settings() {
    return Map.of("smartid.listeners", (SmartListener) events::add);
  }

  @BeforeEach
  void forgetEvents() {
    events.clear();
  }

  protected SmartMaintenance maintenance() {
    return SmartMaintenance.of(unit.factory());
  }

  protected void days(int days) {
    clock.advance(Duration.ofDays(days));
  }

  protected List<Long> numbers(SmartId id) {
    return versions(id).stream().map(EntityVersion::number).toList();
  }

  /** Whether an entity has a row, trashed or not. */
  protected boolean exists(SmartId id) {
    return get(em -> smart(em).trash().include(() -> smart(em).find(id)).isPresent());
  }

  /** Has an erase refused, and returns what its dry run names. */
  public static List<Hold> refusedErase(SmartMaintenance maintenance, SmartId id) {
    EraseReport rehearsal = maintenance.dryRun().erase(id);
    assertThat(rehearsal.isHeld()).as("the erase of %s is held", id).isTrue();
    assertThat(rehearsal.erased()).isEmpty();
    assertThatThrownBy(() -> maintenance.erase(id))
        .isInstanceOfSatisfying(
            ReferencedException.class, refusal -> assertThat(refusal.id()).isEqualTo(id))
        .hasMessageContainingAll(
            rehearsal.holds().stream().map(Hold::description).toArray(String[]::new));
    return rehearsal.holds();
  }

  protected static List<SmartId> holders(List<Hold> holds) {
    return holds.stream().map(Hold::holder).toList();
  }

  /** Every row of every table, as text that begins with the table's name. */
  protected List<String> dump() {
    return get(em -> em.unwrap(Session.class).doReturningWork(this::dump));
  }

  private List<String> dump(Connection connection) throws SQLException {
    List<String> lines = new ArrayList<>();
    String quote = connection.getMetaData().getIdentifierQuoteString();
    try (ResultSet tables =
            connection
                .getMetaData()
                .getTables(
                    connection.getCatalog(), connection.getSchema(), "%", new String[] {"TABLE"});
        Statement statement = connection.createStatement()) {
      while (tables.next()) {
        String table = tables.getString("TABLE_NAME");
        if (database.isSequence(table)) {
          continue;
        }
        ResultSet rows = statement.executeQuery("select * from " + quote + table + quote);
        while (rows.next()) {
          StringBuilder line = new StringBuilder(table.toLowerCase(Locale.ROOT));
          for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
            line.append(' ').append(rows.getString(i));
          }
          lines.add(line.toString());
        }
      }
    }
    return lines.stream().sorted().toList();
  }

  /**
   * Runs an operation dry and then for real. The first must change nothing, and report the same.
   */
  protected <R extends Record> R rehearsed(Function<SmartMaintenance, R> operation) {
    List<String> before = dump();
    int heard = events.size();
    R rehearsal = operation.apply(maintenance().dryRun());
    assertThat(dump()).as("the data after a dry run").isEqualTo(before);
    assertThat(events).as("the events after a dry run").hasSize(heard);
    R report = operation.apply(maintenance());
    assertThat(report).as("the report after its dry run").isEqualTo(rehearsal);
    return report;
  }

  /** A maintenance that runs some work the first time that it reports a step. */
  protected SmartMaintenance at(Progress.Step step, Runnable work) {
    java.util.concurrent.atomic.AtomicBoolean first =
        new java.util.concurrent.atomic.AtomicBoolean(true);
    return maintenance()
        .onProgress(
            progress -> {
              if (progress.step() == step && first.getAndSet(false)) {
                work.run();
              }
            });
  }
}
