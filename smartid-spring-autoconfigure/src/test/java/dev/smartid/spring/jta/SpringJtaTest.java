package dev.smartid.spring.jta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.smartid.SmartId;
import dev.smartid.hibernate.ChangeFeed;
import dev.smartid.hibernate.ChangeSet;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.spring.TimeTravel;
import dev.smartid.spring.apps.ledger.Books;
import dev.smartid.spring.apps.ledger.Books.Booking;
import dev.smartid.spring.apps.ledger.Books.Bookings;
import dev.smartid.spring.testing.App;
import dev.smartid.spring.testing.AppTest;
import dev.smartid.spring.testing.Client;
import dev.smartid.testing.ManualClock;
import dev.smartid.testing.Scratch;
import jakarta.persistence.EntityManagerFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** Spring's JtaTransactionManager, which closes each entity manager before the commit. */
class SpringJtaTest extends AppTest {
  @Override
  protected App start(Scratch empty) {
    return new App(empty, Books.class, "smartid.clock=clock", "smartid.feed.enabled=true");
  }

  @Test
  void theBeansJoinATransactionOrBeginOne() {
    Bookings bookings = app.bean(Bookings.class);
    SmartId id = bookings.save(Booking.of("rent")).id;
    app.inTransaction(
        () -> {
          app.bean(SmartSession.class).reason("typo");
          bookings.findById(id).orElseThrow().text = "Rent";
        });
    bookings.deleteById(id);
    bookings.restore(id);

    assertThat(versions(id))
        .extracting(EntityVersion::reason)
        .containsExactly(null, "typo", null, null);
    assertThat(bookings.findAll())
        .as("what a listener saves")
        .extracting(booking -> booking.text)
        .contains("deleted " + id);
  }

  @Test
  void aHandlerOfTheFeedWritesInATransactionWithItsPosition() {
    Bookings bookings = app.bean(Bookings.class);
    ChangeFeed feed = ChangeFeed.of(app.bean(EntityManagerFactory.class), "echo");
    bookings.save(Booking.of("call"));
    Consumer<ChangeSet> echo = set -> bookings.saveAndFlush(Booking.of("echo"));

    assertThatThrownBy(
            () ->
                feed.poll(
                    echo.andThen(
                        set -> {
                          throw new IllegalStateException("no");
                        })))
        .hasMessage("no");
    assertThat(feed.poll(echo)).isEqualTo(1);

    assertThat(app.count("booking where text = 'echo'")).isEqualTo(1);
    assertThat(
            feed.poll(
                set ->
                    assertThat(set.versions())
                        .singleElement()
                        .matches(version -> version.json().contains("echo"))))
        .isEqualTo(1);
  }

  @Test
  void asOfReadsThePastBesideATransaction() {
    Bookings bookings = app.bean(Bookings.class);
    SmartId id = bookings.save(Booking.of("old")).id;
    Instant then = app.bean(ManualClock.class).instant();
    app.inTransaction(() -> bookings.findById(id).orElseThrow().text = "new");

    app.inTransaction(
        () -> {
          bookings.findById(id).orElseThrow().text = "newer";
          assertThat(
                  app.bean(TimeTravel.class)
                      .asOf(then, () -> bookings.findById(id))
                      .orElseThrow()
                      .text)
              .isEqualTo("old");
        });

    assertThat(bookings.findById(id).orElseThrow().text).isEqualTo("newer");
  }

  @Test
  void requiresNewCommitsApart() {
    Bookings bookings = app.bean(Bookings.class);
    TransactionTemplate inner = new TransactionTemplate(app.bean(PlatformTransactionManager.class));
    inner.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
    Booking lost = Booking.of("outer");
    Booking kept = Booking.of("inner");

    app.bean(TransactionTemplate.class)
        .executeWithoutResult(
            outer -> {
              app.bean(SmartSession.class).actor("ann");
              bookings.saveAndFlush(lost);
              inner.executeWithoutResult(
                  status -> {
                    app.bean(SmartSession.class).actor("bob");
                    bookings.save(kept);
                  });
              assertThat(versions(lost.id)).extracting(EntityVersion::actor).containsExactly("ann");
              outer.setRollbackOnly();
            });

    assertThat(versions(lost.id)).isEmpty();
    assertThat(versions(kept.id)).extracting(EntityVersion::actor).containsExactly("bob");
  }

  @Test
  void aRequestIsReplayedUntilItsKeyExpires() {
    Client ann = app.client().as("ann").with("Idempotency-Key", "k1");

    assertThat(ann.post("/bookings?text=fail", "").status()).isEqualTo(503);
    Client.Answer first = ann.post("/bookings?text=fee", "");
    assertThat(first.status()).as(first.body()).isEqualTo(201);
    assertThat(ann.post("/bookings?text=fee", "").body()).isEqualTo(first.body());
    assertThat(versions(SmartId.parse(first.body())))
        .extracting(EntityVersion::number, EntityVersion::actor)
        .containsExactly(tuple(1L, "ann"));

    app.bean(ManualClock.class).advance(Duration.ofDays(30));
    assertThat(ann.post("/bookings?text=fee", "").status()).isEqualTo(201);
    assertThat(app.count("booking where text in ('fee', 'fail')")).isEqualTo(2);
  }
}
