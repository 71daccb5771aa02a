package dev.smartid.samples.crm.demo;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.springframework.stereotype.Component;

/** The system clock, which the demo data turns back to give its story a past. */
@Component("clock")
class DemoClock extends Clock {
  private static final ThreadLocal<Duration> BEHIND = ThreadLocal.withInitial(() -> Duration.ZERO);

  /** Runs work on this thread as if it were earlier. */
  static void ago(Duration time, Runnable work) {
    BEHIND.set(time);
    try {
      work.run();
    } finally {
      BEHIND.remove();
    }
  }

  @Override
  public Instant instant() {
    return Instant.now().minus(BEHIND.get());
  }

  @Override
  public ZoneId getZone() {
    return ZoneOffset.UTC;
  }

  @Override
  public Clock withZone(ZoneId zone) {
    return Clock.offset(Clock.system(zone), BEHIND.get().negated());
  }
}
