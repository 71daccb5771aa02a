package dev.smartid.spring.feed;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.hibernate.ChangeSet;
import dev.smartid.spring.FeedConsumer;
import dev.smartid.spring.apps.news.News;
import dev.smartid.spring.apps.tenants.Practices;
import dev.smartid.spring.testing.App;
import dev.smartid.testing.Database;
import dev.smartid.testing.Scratch;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** A consumer that cannot work stops the start. */
class FeedStartUpTest {
  static class Twin {
    @FeedConsumer("${twin:activity}")
    void record(ChangeSet changes) {}
  }

  static class Misfit {
    @FeedConsumer("misfit")
    void record(String text) {}
  }

  static class Tenantless {
    @FeedConsumer(value = "tenantless", tenants = "${tenants: }")
    void record(ChangeSet changes) {}
  }

  static class Hasty {
    @Async
    @FeedConsumer("hasty")
    void record(ChangeSet changes) {}
  }

  @Transactional(propagation = Propagation.REQUIRES_NEW)
  static class Aloof {
    @FeedConsumer("aloof")
    public void record(ChangeSet changes) {}
  }

  @Test
  void aConsumerThatWouldLeaveItsTransactionIsRefused() {
    assertThatThrownBy(() -> start(true, News.class, Hasty.class))
        .hasStackTraceContaining("Hasty.record: is @Async");
    assertThatThrownBy(() -> start(true, News.class, Aloof.class))
        .hasStackTraceContaining("Aloof.record: has a @Transactional that leaves");
  }

  @Test
  void aConsumerThatWouldMissItsTenantsIsRefused() {
    assertThatThrownBy(() -> start(true, News.class, Tenantless.class))
        .hasStackTraceContaining(
            "Tenantless.record: has the tenants '${tenants: }', which names none");
    assertThatThrownBy(() -> start(true, Practices.class, Twin.class))
        .hasStackTraceContaining("Twin.record: names no tenants");
  }

  @Test
  void itNamesTheFault() {
    assertThatThrownBy(() -> start(false, News.class))
        .hasStackTraceContaining("Set smartid.feed.enabled=true");
    assertThatThrownBy(() -> start(true, News.class, Twin.class))
        .hasStackTraceContaining("has the name 'activity', as does another method");
    assertThatThrownBy(() -> start(true, News.class, Misfit.class))
        .hasStackTraceContaining("Misfit.record: must take one ChangeSet");
  }

  private static void start(boolean enabled, Class<?>... sources) {
    try (Scratch scratch = Database.H2.createScratch()) {
      new App(scratch, List.of(sources), App.NO_WEB, App.QUIET, "smartid.feed.enabled=" + enabled)
          .close();
    }
  }
}
