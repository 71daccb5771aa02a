package dev.smartid.benchmarks.comparison;

import static java.util.Objects.requireNonNull;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** What one contender took for one kind of work, round by round. */
final class Samples {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private final Map<Integer, Sample> byRound = new TreeMap<>();

  /** Both for one transaction. The processor time is that of the calling thread. */
  private record Sample(double nanos, double cpuNanos) {}

  /** The quartiles of some values. */
  record Spread(double low, double median, double high) {
    static Spread of(java.util.stream.DoubleStream values) {
      double[] sorted = values.sorted().toArray();
      return new Spread(
          sorted[sorted.length / 4], sorted[sorted.length / 2], sorted[sorted.length * 3 / 4]);
    }

    @Override
    public String toString() {
      return String.format(Locale.ROOT, "%.2f ±%.2f", median, (high - low) / 2);
    }
  }

  /** Runs work of some transactions. A negative round only warms up. */
  void measure(int round, int transactions, Runnable work) {
    long cpu = THREADS.getCurrentThreadCpuTime();
    long start = System.nanoTime();
    work.run();
    double nanos = (double) (System.nanoTime() - start);
    if (round >= 0) {
      byRound.put(
          round,
          new Sample(
              nanos / transactions,
              (double) (THREADS.getCurrentThreadCpuTime() - cpu) / transactions));
    }
  }

  /** The ratios of the times, in the rounds that both ran. */
  Spread against(Samples other) {
    return Spread.of(
        byRound.entrySet().stream()
            .filter(round -> other.byRound.containsKey(round.getKey()))
            .mapToDouble(
                round ->
                    round.getValue().nanos
                        / requireNonNull(other.byRound.get(round.getKey())).nanos));
  }

  int rounds() {
    return byRound.size();
  }

  double micros() {
    return median(Sample::nanos) / 1_000;
  }

  double cpuMicros() {
    return median(Sample::cpuNanos) / 1_000;
  }

  private double median(java.util.function.ToDoubleFunction<Sample> value) {
    return Spread.of(byRound.values().stream().mapToDouble(value)).median;
  }
}
