package dev.smartid.hibernate.internal.history.write;

import static java.lang.System.Logger.Level.DEBUG;

import dev.smartid.hibernate.internal.model.RowRef;
import java.util.Collection;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Logs which route one transaction's versions take, and why. */
final class RouteLogger {
  private static final System.Logger LOG = System.getLogger("dev.smartid.versions");

  private final FastRoute fast;
  private @Nullable String obstacle;

  RouteLogger(FastRoute fast) {
    this.fast = fast;
  }

  /** Keeps the reason why the only pending row has not taken the fast route. */
  void noteObstacle(@Nullable String obstacle) {
    this.obstacle = obstacle;
  }

  void tookFastRoute(RowRef row) {
    obstacle = null;
    LOG.log(DEBUG, () -> "Fast route for " + row + ": it is the only row, and is as predicted");
  }

  void takeGeneralRoute(Collection<RowRef> rows) {
    if (LOG.isLoggable(DEBUG)) {
      RowRef first = rows.iterator().next();
      LOG.log(
          DEBUG,
          rows.size() > 1
              ? "General route for %s and %d more: there are several rows"
                  .formatted(first, rows.size() - 1)
              : "General route for %s: %s".formatted(first, obstacleTo(first)));
    }
    obstacle = null;
  }

  private String obstacleTo(RowRef row) {
    return Objects.requireNonNullElse(
        obstacle != null ? obstacle : fast.obstacleTo(row.type()),
        "it is not the only write of a commit, or not an entity's insert, update or remove");
  }
}
