package dev.smartid.hibernate.internal.feed;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * For how many change sets a handler's writes share a transaction. After a failure it is one for a
 * while, so that those before the culprit commit.
 */
final class BatchSize {
  private final int usual;
  private final AtomicInteger oneByOne = new AtomicInteger();

  BatchSize(int usual) {
    this.usual = usual;
  }

  int current() {
    return oneByOne.get() > 0 ? 1 : usual;
  }

  void committed(int changeSets) {
    oneByOne.updateAndGet(left -> Math.max(0, left - changeSets));
  }

  void rolledBack(int changeSets) {
    oneByOne.accumulateAndGet(changeSets, Math::max);
  }
}
