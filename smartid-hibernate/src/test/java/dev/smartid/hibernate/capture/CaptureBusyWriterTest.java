package dev.smartid.hibernate.capture;

import static org.assertj.core.api.Assertions.assertThat;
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
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.hibernate.resource.jdbc.spi.StatementInspector;
import org.junit.jupiter.api.Test;

/** An outside writer that commits between any two of the library's statements. */
class CaptureBusyWriterTest extends OutsideWriterTest {
  private static final SmartId METER = SmartId.of("meter", 1);
  private static final int MAX_WRITES = 150;
  private static final AtomicReference<Runnable> BEFORE_STATEMENT = new AtomicReference<>(() -> {});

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
          BEFORE_STATEMENT.get().run();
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

    BEFORE_STATEMENT.set(this::writeNext);
    try (EntityManager em = unit.factory().createEntityManager()) {
      assertThat(smart(em).history().versions(METER)).isNotEmpty();
    } finally {
      BEFORE_STATEMENT.set(() -> {});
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
        () -> {
          if (left.addAndGet(-2) > 0) {
            outside("set @smartid_transaction = null", count);
            outside("set @smartid_transaction = 'fix'", count);
          }
        });
    try (EntityManager em = unit.factory().createEntityManager()) {
      assertThat(smart(em).history().versions(METER)).isNotEmpty();
    } finally {
      BEFORE_STATEMENT.set(() -> {});
    }

    assertThat(poll(feed))
        .isEqualTo(versions(METER).stream().map(each -> METER + " " + each.number()).toList());
    assertThat(left).hasPositiveValue();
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
