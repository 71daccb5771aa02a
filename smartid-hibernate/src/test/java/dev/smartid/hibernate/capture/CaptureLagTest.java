package dev.smartid.hibernate.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.ChangeFeed;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** A consumer that has stopped is behind by the outside changes that nothing has drained. */
class CaptureLagTest extends OutsideWriterTest {
  @Entity(name = "Item")
  @SmartEntity("item")
  static class Item {
    @Id Long id = 1L;
  }

  @Test
  void theLagIsTheAgeOfTheOldestTransactionInTheQueueOrTheFeed() {
    ChangeFeed feed = ChangeFeed.of(unit.factory(), "copy");
    assertThat(feed.lag()).isZero();
    outside("insert into Item (id) values (2)");
    clock.advance(Duration.between(clock.instant(), Instant.now()).plusMinutes(10));

    assertThat(feed.lag()).isBetween(Duration.ofMinutes(9), Duration.ofMinutes(11));
    save(new Item());
    assertThat(feed.lag()).isBetween(Duration.ofMinutes(9), Duration.ofMinutes(11));
    assertThat(unit.count("smartid_capture")).isOne();

    assertThat(poll(feed)).hasSize(2);
    assertThat(feed.lag()).isZero();
  }
}
