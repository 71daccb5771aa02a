package dev.smartid.hibernate.capture;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.ChangeFeed;
import dev.smartid.testing.Database;
import jakarta.persistence.CollectionTable;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.hibernate.resource.jdbc.spi.StatementInspector;
import org.junit.jupiter.api.Test;

/** An outside writer that commits between any two of the library's statements. */
class CaptureBusyWriterTest extends OutsideWriterTest {
  private static final SmartId METER = SmartId.of("meter", 1);
  private static final int MAX_WRITES = 150;
  private static final AtomicReference<Consumer<String>> BEFORE_STATEMENT =
      new AtomicReference<>(sql -> {});

  private final List<String> expected = new ArrayList<>();
  private int reading;
  private int ticks;

  @Entity(name = "Meter")
  @SmartEntity("meter")
  static class Meter {
    @Id Long id;
    int reading;

    /** Equal elements, so that the rows do not tell which of the queued writes they have. */
    @ElementCollection
    @CollectionTable(name = "meter_ticks", joinColumns = @JoinColumn(name = "meter_id"))
    @Column(name = "tick")
    List<Integer> ticks = new ArrayList<>();
  }

  @Override
  protected Map<String, Object> settings() {
    Map<String, Object> settings = new HashMap<>(super.settings());
    StatementInspector inspector =
        sql -> {
          BEFORE_STATEMENT.get().accept(sql);
          return sql;
        };
    settings.put("hibernate.session_factory.statement_inspector", inspector);
    return settings;
  }

  @Test
  void aReadEndsWhileTheWriterGoesOnAndEachWriteGetsItsVersion() {
    expected.clear();
    reading = 0;
    ticks = 0;
    write("insert into Meter (id, reading) values (1, 0)");

    BEFORE_STATEMENT.set(sql -> writeNext());
    try (EntityManager em = unit.factory().createEntityManager()) {
      assertThat(smart(em).history().versions(METER)).isNotEmpty();
    } finally {
      BEFORE_STATEMENT.set(sql -> {});
    }

    assertThat(expected.size()).isBetween(10, MAX_WRITES - 1);
    assertThat(documents(METER)).isEqualTo(expected);
  }

  @Test
  void aScriptThatIsOvertakenWhileTheQueueIsReadKeepsTheFeedInOrder() {
    assumeTrue(
        database == Database.MARIADB || database == Database.MYSQL,
        "elsewhere a trigger knows the transaction");
    ChangeFeed feed = ChangeFeed.of(unit.factory(), "copy");
    outside("set @smartid_transaction = 'fix'", "insert into Meter (id, reading) values (1, 0)");
    String count = "update Meter set reading = reading + 1";
    AtomicInteger left = new AtomicInteger(MAX_WRITES);

    BEFORE_STATEMENT.set(
        sql -> {
          if (left.addAndGet(-2) > 0) {
            outside("set @smartid_transaction = null", count);
            outside("set @smartid_transaction = 'fix'", count);
          }
        });
    try (EntityManager em = unit.factory().createEntityManager()) {
      assertThat(smart(em).history().versions(METER)).isNotEmpty();
    } finally {
      BEFORE_STATEMENT.set(sql -> {});
    }

    assertThat(poll(feed))
        .isEqualTo(versions(METER).stream().map(each -> METER + " " + each.number()).toList());
    assertThat(left).hasPositiveValue();
  }

  @Test
  void aWriterThatHasOvertakenAScriptAndCommitsDuringTheReadKeepsItsPlace() throws SQLException {
    assumeTrue(
        database == Database.MARIADB || database == Database.MYSQL,
        "elsewhere a trigger knows the transaction");
    ChangeFeed feed = ChangeFeed.of(unit.factory(), "copy");
    outside(
        "set @smartid_transaction = 'fix'",
        IntStream.rangeClosed(1, 600)
            .mapToObj(id -> "(" + id + ", 0)")
            .collect(joining(", ", "insert into Meter (id, reading) values ", "")));
    List<Long> numbers = new ArrayList<>();
    try (Connection late = scratch.connect()) {
      execute(late, "begin", "update Meter set reading = 1 where id in (1, 600)");
      outside("update Meter set reading = 1 where id = 2");

      BEFORE_STATEMENT.set(
          sql -> {
            if (sql.contains("insert into smartid_history")) {
              assertThatCode(() -> execute(late, "commit")).doesNotThrowAnyException();
            }
          });
      assertThat(versions(METER)).isNotEmpty();
    } finally {
      BEFORE_STATEMENT.set(sql -> {});
    }

    assertThat(unit.count("Meter where reading = 1"))
        .as("rows that the two have written")
        .isEqualTo(3);
    feed.poll(
        changes ->
            StreamSupport.stream(changes.versions().spliterator(), false)
                .filter(version -> version.id().equals(METER))
                .forEach(version -> numbers.add(version.number())));
    assertThat(numbers).containsExactly(1L, 2L);
  }

  private void writeNext() {
    if (expected.size() == MAX_WRITES) {
      return;
    }
    if (expected.size() % 3 == 0) {
      reading++;
      write("update Meter set reading = " + reading);
    } else {
      ticks++;
      write("insert into meter_ticks (meter_id, tick) values (1, 7)");
    }
  }

  private void write(String sql) {
    outside(sql);
    expected.add(
        "{\"reading\":%d,\"ticks\":[%s]}"
            .formatted(reading, String.join(",", Collections.nCopies(ticks, "7"))));
  }
}
