package dev.smartid.hibernate.internal.history.write;

import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** What the {@link FastRoute} has learned in one persistence unit. */
public final class RowPredictors {
  private static final int MOST_MISSES = 10_000;

  private final HistoryServices history;
  private final Map<SmartType, RowPredictor> byType = new ConcurrentHashMap<>();
  private final Set<RowRef> missed = ConcurrentHashMap.newKeySet();

  public RowPredictors(HistoryServices history) {
    this.history = history;
  }

  RowPredictor of(SharedSessionContractImplementor session, SmartType type) {
    RowPredictor known = byType.get(type);
    if (known == null) { // not inside the map's lock, as it runs SQL
      known = new RowPredictor(history, session, type);
      byType.put(type, known);
    }
    return known;
  }

  /**
   * A row has been written with a version number that is not its last one, as after a bulk update.
   * Only the general route can put that right.
   */
  void noteWrongNumber(RowRef row) {
    if (missed.size() >= MOST_MISSES) {
      missed.clear();
    }
    missed.add(row);
  }

  /** Whether {@link #noteWrongNumber} has had a row since this was last asked. */
  boolean takeWrongNumber(RowRef row) {
    return !missed.isEmpty() && missed.remove(row);
  }
}
