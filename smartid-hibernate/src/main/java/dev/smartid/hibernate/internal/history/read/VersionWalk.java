package dev.smartid.hibernate.internal.history.read;

import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartId;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.VersionCursor;
import dev.smartid.hibernate.internal.history.store.VersionFilter;
import dev.smartid.hibernate.internal.support.Pages;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the visible versions that pass a filter, by time, a block at a time. Each block continues
 * after the last version of the one before, so nothing stays open in the database.
 */
final class VersionWalk {
  private final VisibleHistory visible;
  private final VersionFilter filter;
  private final boolean newestFirst;

  /** The versions that are left, where too many entities are wanted for one statement to name. */
  private final @Nullable Iterator<List<VersionCursor>> planned;

  private @Nullable VersionCursor position;
  private int size;
  private boolean done;

  /** Takes the size of the first block. Later ones grow, up to some hundreds of versions. */
  VersionWalk(VisibleHistory visible, VersionFilter filter, boolean newestFirst, int size) {
    this(visible, filter, newestFirst, size, null);
  }

  private VersionWalk(
      VisibleHistory visible,
      VersionFilter filter,
      boolean newestFirst,
      int size,
      @Nullable Iterator<List<VersionCursor>> planned) {
    this.visible = visible;
    this.filter = filter;
    this.newestFirst = newestFirst;
    this.size = Math.min(size, Sql.CHUNK);
    this.planned = planned;
  }

  /** A walk through the versions of any number of entities. */
  static VersionWalk of(
      Collection<SmartId> ids,
      VisibleHistory visible,
      VersionFilter filter,
      boolean newestFirst,
      int size) {
    if (ids.size() <= Sql.CHUNK) {
      return new VersionWalk(visible, filter.ofEntities(ids), newestFirst, size);
    }
    NavigableMap<String, VersionCursor> byCursor = new TreeMap<>();
    for (List<SmartId> chunk : Sql.chunks(ids)) {
      visible
          .matching(filter.ofEntities(chunk).withoutState(), Pages.ALL)
          .forEach(
              stored -> byCursor.put(VersionCursor.of(stored).text(), VersionCursor.of(stored)));
    }
    Collection<VersionCursor> places = (newestFirst ? byCursor.descendingMap() : byCursor).values();
    return new VersionWalk(visible, filter, newestFirst, size, Sql.chunks(places).iterator());
  }

  /** Whether there may be more. The next block can still be empty. */
  boolean hasNext() {
    return planned == null ? !done : planned.hasNext();
  }

  /** The next versions, without their large fields. */
  List<StoredVersion> next() {
    return next(UnaryOperator.identity());
  }

  /** The same, but it passes over the versions that a narrower filter rejects. */
  List<StoredVersion> next(UnaryOperator<VersionFilter> narrowing) {
    VersionFilter narrowed = narrowing.apply(filter);
    if (planned != null) {
      return read(planned.next(), narrowed);
    }
    List<StoredVersion> block =
        visible.matching(
            position == null ? narrowed : narrowed.following(position, newestFirst),
            new Paging(newestFirst, 0, size));
    done = block.size() < size;
    if (!done) {
      position = VersionCursor.of(block.get(size - 1));
    }
    size = Math.min(4 * size, Sql.CHUNK);
    return block;
  }

  private List<StoredVersion> read(List<VersionCursor> places, VersionFilter narrowed) {
    Set<VersionCursor> wanted = new HashSet<>(places);
    VersionFilter around =
        narrowed
            .ofEntities(places.stream().map(VersionCursor::id).collect(toSet()))
            .upTo(places.get(0).at(), !newestFirst)
            .upTo(places.get(places.size() - 1).at(), newestFirst);
    return visible.matching(around, new Paging(newestFirst, 0, Integer.MAX_VALUE)).stream()
        .filter(stored -> wanted.contains(VersionCursor.of(stored)))
        .toList();
  }

  /** The blocks that are left. Each is read when the stream reaches it. */
  Stream<List<StoredVersion>> blocks() {
    return Stream.iterate(
            Optional.of(List.<StoredVersion>of()),
            Optional::isPresent,
            last -> hasNext() ? Optional.of(next()) : Optional.empty())
        .map(Optional::orElseThrow)
        .filter(block -> !block.isEmpty());
  }
}
