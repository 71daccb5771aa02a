package dev.smartid.hibernate.internal.feed;

import static java.util.stream.Collectors.toSet;

import dev.smartid.hibernate.internal.history.store.FeedHistory;
import dev.smartid.hibernate.internal.history.store.FeedTable;
import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lists the next transactions of the history before a consumer's start. They come by time, but
 * times can tie and clocks can differ. So a transaction waits for those that have the versions
 * before its own.
 */
final class ReplayOrder {
  private static final Comparator<TransactionInfo> BY_TIME =
      Comparator.comparing((TransactionInfo each) -> each.at())
          .thenComparingLong(TransactionInfo::number);

  private final FeedHistory history;
  private final FeedTable feed;
  private final long start;
  private final Map<String, TransactionInfo> loaded = new HashMap<>();
  private final Map<String, List<TransactionInfo>> predecessors = new HashMap<>();
  private Replay replay;

  ReplayOrder(FeedHistory history, FeedTable feed, long start, Replay replay) {
    this.history = history;
    this.feed = feed;
    this.start = start;
    this.replay = replay;
  }

  /** Returns from one step up to so many. The last step of all ends the replay. */
  List<Step> next(int limit) {
    TransactionInfo last = replay.last();
    List<Instant> times =
        history.timesBetween(last == null ? null : last.at(), replay.until(), limit);
    Instant from = last != null ? last.at() : times.isEmpty() ? replay.until() : times.get(0);
    List<TransactionInfo> block =
        load(from, times.isEmpty() ? from : times.get(times.size() - 1), from).stream()
            .filter(each -> last == null || BY_TIME.compare(each, last) > 0)
            .sorted(BY_TIME)
            .limit(limit)
            .toList();
    if (block.isEmpty()) {
      return List.of(new Step(null, List.of(), new Position(start, null)));
    }
    // What has committed since the start can bear any time. It arrives after the replay.
    Set<String> later =
        feed.of(block).stream()
            .filter(entry -> entry.position() == 0 || entry.position() > start)
            .map(entry -> entry.transaction().change())
            .collect(toSet());
    List<Step> steps = new ArrayList<>();
    for (TransactionInfo next : block) {
      boolean due = !later.contains(next.change()) && !replay.ahead().contains(next.change());
      if (due) {
        addPredecessors(next, steps, limit);
      }
      if (steps.size() >= limit) {
        break;
      }
      Set<String> ahead = new HashSet<>(replay.ahead());
      ahead.remove(next.change());
      steps.add(step(due ? next : null, next.by(null, null), ahead));
    }
    return steps;
  }

  /**
   * Adds the later transactions that one depends on, each after those that it depends on itself.
   */
  private void addPredecessors(TransactionInfo next, List<Step> steps, int limit) {
    Deque<TransactionInfo> path = new ArrayDeque<>(List.of(next));
    Set<String> seen = new HashSet<>();
    while (steps.size() < limit) {
      Optional<TransactionInfo> before =
          predecessors.getOrDefault(path.getFirst().change(), List.of()).stream()
              .filter(each -> BY_TIME.compare(each, next) > 0)
              .filter(
                  each -> !replay.ahead().contains(each.change()) && !seen.contains(each.change()))
              .findFirst();
      if (before.isPresent()) {
        seen.add(before.get().change());
        if (!loaded.containsKey(before.get().change())) {
          load(before.get().at(), before.get().at(), next.at());
        }
        path.push(loaded.getOrDefault(before.get().change(), before.get()));
      } else if (path.size() == 1) {
        return;
      } else {
        TransactionInfo ready = path.pop();
        Set<String> ahead = new HashSet<>(replay.ahead());
        ahead.add(ready.change());
        steps.add(step(ready, replay.last(), ahead));
      }
    }
  }

  private List<TransactionInfo> load(Instant from, Instant upTo, Instant earliest) {
    List<TransactionInfo> found = history.transactionsBetween(from, upTo);
    found.forEach(each -> loaded.put(each.change(), each));
    predecessors.putAll(history.predecessorsBetween(from, upTo, earliest));
    return found;
  }

  private Step step(
      @Nullable TransactionInfo read, @Nullable TransactionInfo last, Set<String> ahead) {
    replay = new Replay(replay.until(), last, ahead);
    return new Step(read, List.of(), new Position(start, replay));
  }
}
