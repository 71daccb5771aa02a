package dev.smartid.spring.internal.idempotency;

import dev.smartid.spring.internal.units.BackgroundJob;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.Trigger;
import org.springframework.scheduling.support.PeriodicTrigger;

/**
 * Deletes the expired responses that no request comes to delete, as they may hold personal data.
 */
public final class SweepSchedule extends BackgroundJob {
  private static final Duration INTERVAL = Duration.ofHours(1);

  private final Operations operations;

  public SweepSchedule(Operations operations) {
    super("smartid-sweep");
    this.operations = operations;
  }

  @Override
  protected @Nullable Trigger trigger() {
    return operations.stores().isEmpty() ? null : new PeriodicTrigger(INTERVAL);
  }

  @Override
  protected void run() {
    operations.stores().forEach(Store::sweepAll);
  }
}
