package dev.smartid.benchmarks.comparison;

import dev.smartid.benchmarks.comparison.Contender.Write;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** In its turn, a contender inserts new entities, updates them, and deletes them. */
final class Writes {
  /** JaVers takes so long that it sits out most rounds. */
  private static final int JAVERS_EVERY = 6;

  static final int THREADS = 8;

  private Writes() {}

  /** Times transactions of each size on some threads. */
  static Timings time(
      List<Contender> contenders, Link link, List<Size> sizes, int threads, double seconds) {
    Scratch scratch = contenders.get(0).scratch;
    Timings timings = new Timings();
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      for (Size size : sizes) {
        // A turn takes a few milliseconds, so that there are many rounds.
        int each = size != Size.ONE ? 1 : link == Link.LOOPBACK ? 10 : 3;
        scratch.use(Link.LOOPBACK);
        scratch.analyze();
        Rounds.run(
            seconds,
            Integer.MAX_VALUE,
            contenders.stream().filter(contender -> contender.entrant.writes(size)).toList(),
            (contender, round) -> {
              if (contender.entrant == Entrant.JAVERS && round % JAVERS_EVERY != 0) {
                return;
              }
              // The JVM warms up sooner on loopback, and the server needs only a few rounds.
              scratch.use(round < 0 && round % 8 != 0 ? Link.LOOPBACK : link);
              long first = contender.reserve(threads * each * size.count);
              for (Write write : Write.values()) {
                LongConsumer share =
                    thread -> {
                      for (int i = 0; i < each; i++) {
                        contender.write(write, first + (thread * each + i) * size.count, size);
                      }
                    };
                timings
                    .of(size.work(write), contender.entrant)
                    .measure(round, threads * each, () -> spread(pool, threads, share));
              }
            });
      }
    } finally {
      scratch.use(Link.LOOPBACK);
      pool.shutdown();
    }
    return timings;
  }

  private static void spread(ExecutorService pool, int threads, LongConsumer share) {
    if (threads == 1) {
      share.accept(0);
      return;
    }
    CompletableFuture.allOf(
            IntStream.range(0, threads)
                .mapToObj(thread -> CompletableFuture.runAsync(() -> share.accept(thread), pool))
                .toArray(CompletableFuture<?>[]::new))
        .join();
  }
}
