package dev.smartid.spring.internal.units;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.PurgeReport;
import dev.smartid.hibernate.SmartMaintenance;
import java.util.concurrent.ScheduledFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.scheduling.support.CronTrigger;

/**
 * Prunes and purges by a cron expression. It has a thread of its own, so that a long run holds up
 * none of the application's jobs, and needs no {@code @EnableScheduling}.
 */
public final class MaintenanceSchedule implements SmartLifecycle {
  public static final String PROPERTY = "smartid.maintenance.cron";

  private static final System.Logger LOG = System.getLogger(SmartMaintenance.class.getName());

  private final @Nullable CronTrigger trigger;
  private final Supplier<SmartMaintenance> maintenance;
  private volatile @Nullable ThreadPoolTaskScheduler scheduler;

  /** A blank expression, or Spring's "-", means never. */
  public MaintenanceSchedule(String cron, Supplier<SmartMaintenance> maintenance) {
    this.maintenance = maintenance;
    String expression = cron.strip();
    try {
      trigger = expression.isEmpty() || expression.equals("-") ? null : new CronTrigger(expression);
    } catch (IllegalArgumentException e) {
      throw new SmartIdException(
          "%s: %s. It starts with the second, as in '0 0 3 * * *' for three every morning."
              .formatted(PROPERTY, e.getMessage()),
          e);
    }
  }

  @Override
  public void start() {
    if (trigger != null) {
      ThreadPoolTaskScheduler started = new ThreadPoolTaskScheduler();
      started.setThreadNamePrefix("smartid-maintenance-");
      started.setDaemon(true);
      started.setAwaitTerminationSeconds(10);
      started.initialize();
      ScheduledFuture<?> unused = started.schedule(this::run, trigger);
      scheduler = started;
    }
  }

  /** Interrupts a run, which then ends after its current transaction. */
  @Override
  public void stop() {
    ThreadPoolTaskScheduler running = scheduler;
    scheduler = null;
    if (running != null) {
      running.shutdown();
    }
  }

  @Override
  public boolean isRunning() {
    return scheduler != null;
  }

  private void run() {
    try {
      long pruned = maintenance.get().prune().removed();
      PurgeReport purge = maintenance.get().purge();
      LOG.log(
          System.Logger.Level.INFO,
          "Pruned %d versions and purged %d entities; %d that are due are still referred to."
              .formatted(pruned, purge.purged().size(), purge.held().size()));
    } catch (RuntimeException e) {
      LOG.log(
          isRunning() ? System.Logger.Level.ERROR : System.Logger.Level.DEBUG,
          "Maintenance stopped early. The next run does the rest.",
          e);
    }
  }
}
