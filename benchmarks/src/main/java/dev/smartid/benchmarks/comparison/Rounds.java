package dev.smartid.benchmarks.comparison;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.ObjIntConsumer;

/** Lets contenders take turns in a new order each round, so that all meet the same machine. */
final class Rounds {
  private static final int FEWEST = 3;

  private Rounds() {}

  /**
   * Runs rounds for some seconds, of which the first third is warm-up and has negative numbers.
   *
   * @param most the most rounds after the warm-up
   */
  static <T> void run(double seconds, int most, List<T> entrants, ObjIntConsumer<T> turn) {
    List<T> order = new ArrayList<>(entrants);
    Random random = new Random(7);
    long start = System.nanoTime();
    int warmUps = 0;
    int round = 0;
    for (double spent = 0; round < FEWEST || (spent < seconds && round < most); ) {
      boolean warm = warmUps > 0 && (spent > seconds / 3 || warmUps >= most / 2);
      int number = warm ? round++ : - ++warmUps;
      Collections.shuffle(order, random);
      order.forEach(entrant -> turn.accept(entrant, number));
      spent = (double) (System.nanoTime() - start) / 1e9;
    }
  }
}
