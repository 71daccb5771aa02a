package dev.smartid.hibernate.internal.retention.backfill;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.history.store.HistoryMaintenance;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the versions that an entity had before a backfill, whole, and a few at a time. */
final class OwnVersions {
  private final BackfillWriter writer;
  private final HistoryMaintenance.@Nullable Span span;
  private final List<StoredVersion> ahead = new ArrayList<>();
  private long passed;

  /** Takes the entity's first version, if the caller has read that with those of others. */
  OwnVersions(
      BackfillWriter writer,
      HistoryMaintenance.@Nullable Span span,
      @Nullable StoredVersion first) {
    this.writer = writer;
    this.span = span;
    if (first != null) {
      ahead.add(first);
    }
  }

  /** The next version, or the one after it. Null past the last. */
  @Nullable StoredVersion peek(int skipped) {
    if (span == null || passed + skipped >= span.last()) {
      return null;
    }
    while (ahead.size() <= skipped) {
      ahead.addAll(writer.readOwn(span, passed + ahead.size() + 1));
    }
    return ahead.get(skipped);
  }

  void advance() {
    ahead.remove(0);
    passed++;
  }

  /** Reads again those that {@link #advance} has passed. */
  void forEachPassed(Consumer<StoredVersion> work) {
    OwnVersions again = new OwnVersions(writer, span, null);
    while (again.passed < passed) {
      work.accept(requireNonNull(again.peek(0)));
      again.advance();
    }
  }
}
