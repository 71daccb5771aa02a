package dev.smartid.samples.crm.workitems;

import dev.smartid.SmartId;
import dev.smartid.hibernate.Change;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** What has happened to a work item. Its id is composed, just as an entity's would be. */
public final class Journal {
  private static final int KEPT = 100;

  private final SmartId id;
  private final Clock clock;
  private final Deque<Line> lines = new ArrayDeque<>();

  /** One event, with the fields that it changed. */
  public record Line(Instant at, String text, List<Change> changes) {}

  Journal(SmartId workItem, Clock clock) {
    this.id = workItem.child("journal");
    this.clock = clock;
  }

  public SmartId id() {
    return id;
  }

  /** Returns the lines, newest first. */
  public synchronized List<Line> lines() {
    return List.copyOf(lines);
  }

  synchronized void note(String text, List<Change> changes) {
    lines.addFirst(new Line(clock.instant(), text, changes));
    if (lines.size() > KEPT) {
      lines.removeLast();
    }
  }
}
