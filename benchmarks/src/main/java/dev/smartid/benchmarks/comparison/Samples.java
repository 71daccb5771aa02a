package dev.smartid.benchmarks.comparison;

import static java.util.Objects.requireNonNull;

import java.lang.management.ManagementFactory;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleBiFunction;

/** What one contender took for one kind of work, round by round. */
final class Samples {
  private static final com.sun.management.ThreadMXBean THREADS =
      (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();

  private final Map<Integer, Sample> byRound = new TreeMap<>();

  /** All for one transaction. Processor time and bytes are those of the calling thread. */
  private record Sample(double nanos, double cpuNanos, double bytes) {}

  /** The quartiles of some values. */
  record Spread(double low, double median, double high) {
    static Spread of(java.util.stream.DoubleStream values) {
      double[] sorted = values.sorted().toArray();
      return new Spread(
          sorted[sorted.length / 4], sorted[sorted.length / 2], sorted[sorted.length * 3 / 4]);
    }

    @Override
    public String toString() {
      return String.format(Locale.ROOT, "%.2f (%.2f–%.2f)", median, low, high);
    }
  }

  /** Runs work of some transactions. A negative round only warms up. */
  void measure(int round, int transactions, Runnable work) {
    long bytes = THREADS.getCurrentThreadAllocatedBytes();
    long cpu = THREADS.getCurrentThreadCpuTime();
    long start = System.nanoTime();
    work.run();
    double nanos = (double) (System.nanoTime() - start);
    if (round >= 0) {
      byRound.put(
          round,
          new Sample(
              nanos / transactions,
              (double) (THREADS.getCurrentThreadCpuTime() - cpu) / transactions,
              (double) (THREADS.getCurrentThreadAllocatedBytes() - bytes) / transactions));
    }
  }

  /** The ratios of the times, in the rounds that both ran. */
  Spread against(Samples other) {
    return paired(other, (own, theirs) -> own.nanos / theirs.nanos);
  }

  /** The median of the time that it took more than another. */
  double microsOver(Samples other) {
    return paired(other, (own, theirs) -> own.nanos - theirs.nanos).median / 1_000;
  }

  /** The same, for processor time. */
  double cpuMicrosOver(Samples other) {
    return paired(other, (own, theirs) -> own.cpuNanos - theirs.cpuNanos).median / 1_000;
  }

  double micros() {
    return median(Sample::nanos) / 1_000;
  }

  double cpuMicros() {
    return median(Sample::cpuNanos) / 1_000;
  }

  double kilobytes() {
    return median(Sample::bytes) / 1_024;
  }

  private Spread paired(Samples other, ToDoubleBiFunction<Sample, Sample> figure) {
    return Spread.of(
        byRound.entrySet().stream()
            .filter(round -> other.byRound.containsKey(round.getKey()))
            .mapToDouble(
                round ->
                    figure.applyAsDouble(
                        round.getValue(), requireNonNull(other.byRound.get(round.getKey())))));
  }

  private double median(java.util.function.ToDoubleFunction<Sample> value) {
    return Spread.of(byRound.values().stream().mapToDouble(value)).median;
  }
}
