package dev.smartid.spring.internal.idempotency;

import dev.smartid.spring.internal.scheduling.BackgroundJob;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.Trigger;
import org.springframework.scheduling.support.PeriodicTrigger;

/** Deletes expired responses even if no request arrives, as they may hold personal data. */
public final class ExpirySchedule extends BackgroundJob {
  private static final Duration INTERVAL = Duration.ofHours(1);

  private final IdempotentHandlers handlers;

  public ExpirySchedule(IdempotentHandlers handlers) {
    super("smartid-expiry");
    this.handlers = handlers;
  }

  @Override
  protected @Nullable Trigger trigger() {
    return handlers.stores().isEmpty() ? null : new PeriodicTrigger(INTERVAL);
  }

  @Override
  protected void run() {
    handlers.stores().forEach(ResponseStore::deleteAllExpired);
  }
}
