package dev.smartid.testing;

import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;

/** Tasks on real threads that start together. No wait in it is endless. */
public final class Race {
  private static final long PATIENCE_SECONDS = 90;

  private final Phaser meeting;

  private Race(int threads) {
    meeting = new Phaser(threads);
  }

  /** What one thread does. */
  public interface Task {
    void run(Race race, int thread) throws Exception;
  }

  /** Runs a task on each thread at once, and returns their failures. */
  public static List<Throwable> run(Unit unit, int threads, Task task) {
    unit.openConnections(threads);
    Race race = new Race(threads);
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      List<CompletableFuture<Throwable>> results =
          IntStream.range(0, threads)
              .mapToObj(
                  thread ->
                      CompletableFuture.supplyAsync(() -> race.failureOf(task, thread), pool)
                          .orTimeout(2 * PATIENCE_SECONDS, TimeUnit.SECONDS))
              .toList();
      return results.stream().map(CompletableFuture::join).filter(Objects::nonNull).toList();
    } finally {
      pool.shutdownNow();
    }
  }

  /** Waits until every thread that is still running has come this far. */
  public void meet() {
    try {
      meeting.awaitAdvanceInterruptibly(meeting.arrive(), PATIENCE_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException | TimeoutException e) {
      throw new IllegalStateException("The other threads did not arrive.", e);
    }
  }

  private Throwable failureOf(Task task, int thread) {
    try {
      return catchThrowable(
          () -> {
            meet();
            task.run(this, thread);
          });
    } finally {
      meeting.arriveAndDeregister();
    }
  }
}
