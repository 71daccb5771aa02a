package dev.smartid.spring.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.SmartId;
import dev.smartid.hibernate.ChangeFeed;
import dev.smartid.hibernate.ChangeSet;
import dev.smartid.spring.apps.news.News;
import dev.smartid.spring.testing.App;
import dev.smartid.spring.testing.AppTest;
import dev.smartid.testing.Scratch;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import jakarta.persistence.EntityManagerFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** The change feed in Spring's transactions. */
class FeedConsumerTest extends AppTest {
  @Override
  protected App start(Scratch empty) {
    return new App(
        empty,
        News.class,
        App.NO_WEB,
        App.QUIET,
        "smartid.feed.enabled=true",
        "smartid.feed.poll-interval=20ms",
        "smartid.feed.max-backoff=80ms");
  }

  @Test
  void aMethodThatFailsIsTriedAgainAndWritesOnce() {
    News.Outage outage = app.bean(News.Outage.class);
    TimeGauge lag =
        app.bean(MeterRegistry.class)
            .get("smartid.feed.lag")
            .tag("consumer", "activity")
            .timeGauge();
    outage.broken = true;
    SmartId id = publish();

    assertThat(App.eventually(outage.failures::get, count -> count >= 3)).isGreaterThanOrEqualTo(3);
    assertThat(lag.value(TimeUnit.MILLISECONDS)).as("two pauses").isGreaterThanOrEqualTo(20 + 40);
    assertThat(activitiesOf(id)).isZero();
    outage.broken = false;

    double seconds = App.<Double>eventually(() -> lag.value(TimeUnit.SECONDS), value -> value == 0);
    assertThat(seconds).isZero();
    assertThat(activitiesOf(id)).isEqualTo(1);
  }

  @Test
  void aPollByHandHasItsOwnTransactionForRepositoriesAndJdbc() {
    ChangeFeed feed = ChangeFeed.of(app.bean(EntityManagerFactory.class), "manual");
    SmartId id = publish();
    App.eventually(() -> activitiesOf(id), count -> count == 1);
    Consumer<ChangeSet> handler =
        set -> {
          set.versions()
              .forEach(
                  version ->
                      app.bean(News.Activities.class).saveAndFlush(new News.Activity(version)));
          app.bean(JdbcTemplate.class)
              .update("insert into activity (id, subject) values (?, ?)", set.id(), id.toString());
        };

    assertThatThrownBy(
            () ->
                feed.poll(
                    handler.andThen(
                        set -> {
                          throw new IllegalStateException("no");
                        })))
        .hasMessage("no");
    assertThat(activitiesOf(id)).isEqualTo(1);
    app.bean(TransactionTemplate.class)
        .executeWithoutResult(
            outer -> {
              assertThat(feed.poll(handler)).isEqualTo(1);
              outer.setRollbackOnly();
            });

    assertThat(activitiesOf(id)).isEqualTo(3);
    assertThat(feed.poll(handler)).isZero();
  }

  private SmartId publish() {
    return app.bean(News.Articles.class).save(new News.Article()).id;
  }

  private long activitiesOf(SmartId id) {
    return app.bean(News.Activities.class).countBySubject(id.toString());
  }
}
