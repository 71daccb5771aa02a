package dev.smartid.spring.internal.scheduling;

import java.util.concurrent.ScheduledFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.Trigger;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Work that recurs while the application runs. It has a thread of its own, so that a long run holds
 * up none of the application's jobs, and needs no {@code @EnableScheduling}.
 */
public abstract class BackgroundJob implements SmartLifecycle {
  private final String threadName;
  private volatile @Nullable ThreadPoolTaskScheduler scheduler;

  protected BackgroundJob(String threadName) {
    this.threadName = threadName;
  }

  /** When to run, or null for never. */
  protected abstract @Nullable Trigger trigger();

  protected abstract void run();

  @Override
  public final void start() {
    Trigger trigger = trigger();
    if (trigger != null) {
      ThreadPoolTaskScheduler started = new ThreadPoolTaskScheduler();
      started.setThreadNamePrefix(threadName + "-");
      started.setDaemon(true);
      started.setAwaitTerminationSeconds(10);
      started.initialize();
      scheduler = started;
      ScheduledFuture<?> unused = started.schedule(this::run, trigger);
    }
  }

  /** Interrupts a run, which then ends after its current transaction. */
  @Override
  public final void stop() {
    ThreadPoolTaskScheduler running = scheduler;
    scheduler = null;
    if (running != null) {
      running.shutdown();
    }
  }

  @Override
  public final boolean isRunning() {
    return scheduler != null;
  }
}
