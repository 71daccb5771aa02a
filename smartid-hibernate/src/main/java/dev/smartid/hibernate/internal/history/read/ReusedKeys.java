package dev.smartid.hibernate.internal.history.read;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.HistorySearch.Start;
import dev.smartid.hibernate.internal.history.store.HistoryTable;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.model.Lookup;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Tells {@link VisibleHistory} which versions of an id are hidden, for one call. One id may have
 * the versions of several {@link Lives}.
 *
 * <p>The current row decides whether the last life is hidden, and each earlier life is judged by
 * its own last version. A deleted or trashed child or link is also hidden if the life that its
 * parent or target then had is.
 */
final class ReusedKeys {
  private final HistoryServices history;
  private final SmartModel model;
  private final SharedSessionContractImplementor session;
  private final VisibleRows rows;
  private final Lookup lookup;
  private final Set<RowRef> unrestricted = new HashSet<>();
  private final Map<RowRef, Timeline> timelines = new HashMap<>();
  private final Map<SmartType, BiPredicate<RowRef, Optional<StoredVersion>>> checks =
      new HashMap<>();

  /** The lives of one id. */
  private static final class Timeline {
    final NavigableSet<Start> starts =
        new TreeSet<>(Comparator.comparing(Start::tenant).thenComparing(Start::number));

    /** The first version numbers of the lives that follow a hidden life with versions left. */
    final Set<Start> afterHidden = new HashSet<>();

    /** The first version numbers of the lives before which all versions have been pruned. */
    final Set<Start> afterUnknown = new HashSet<>();

    boolean lastIsHidden;

    /** It is a trashed child or link, and its parent or target was then in a hidden life. */
    boolean endsWereHidden;
  }

  ReusedKeys(HistoryServices history, SharedSessionContractImplementor session, Lookup lookup) {
    this.history = history;
    this.model = history.model();
    this.session = session;
    this.rows = new VisibleRows(history, session);
    this.lookup = lookup;
  }

  boolean isChecked(RowRef row) {
    return unrestricted.contains(row) || timelines.containsKey(row);
  }

  /** Records that only its tenant can hide an entity, which the caller's queries already check. */
  void showWhole(RowRef row) {
    unrestricted.add(row);
  }

  /** Checks several entities at once. Otherwise the methods below check one entity at a time. */
  void checkAll(Collection<RowRef> entities) {
    Set<RowRef> unchecked = entities.stream().filter(row -> !isChecked(row)).collect(toSet());
    if (unchecked.isEmpty()) {
      return;
    }
    if (rows.restrictionsOn(unchecked.stream().map(RowRef::type).collect(toSet())).exist(lookup)) {
      readWithEnds(unchecked);
    } else {
      unchecked.forEach(this::showWhole);
    }
  }

  boolean hidesAny(RowRef row) {
    return hidesLast(row) || !timelineOf(row).afterHidden.isEmpty();
  }

  boolean hidesAll(RowRef row) {
    Timeline lives = timelineOf(row);
    return lives.lastIsHidden
        && lives.afterHidden.size() + lives.afterUnknown.size() == lives.starts.size();
  }

  /** Whether the last life is hidden, which is that of the current row if there is one. */
  boolean hidesLast(RowRef row) {
    return timelineOf(row).lastIsHidden;
  }

  /** Whether a trashed child or link is hidden with an earlier life of its parent or target. */
  boolean hidesEnds(RowRef row) {
    return timelineOf(row).endsWereHidden;
  }

  boolean hides(RowRef row, StoredVersion stored) {
    Timeline lives = timelineOf(row);
    Start next = lives.starts.higher(Start.of(stored));
    return (next != null && next.tenant().equals(stored.tenant()))
        ? lives.afterHidden.contains(next)
        : lives.lastIsHidden;
  }

  /** The hidden ones among some versions, which may be of types that are no longer mapped. */
  Set<StoredVersion> hiddenAmong(List<StoredVersion> found) {
    Map<SmartId, Optional<RowRef>> entities = new HashMap<>();
    found.forEach(stored -> entities.computeIfAbsent(stored.id(), model::rowOf));
    checkAll(entities.values().stream().flatMap(Optional::stream).toList());
    boolean unmapped =
        entities.containsValue(Optional.empty()) && rows.restrictionsOnAll().exist(lookup);
    return found.stream()
        .filter(
            stored ->
                requireNonNull(entities.get(stored.id()))
                    .map(row -> hides(row, stored))
                    .orElse(unmapped))
        .collect(toSet());
  }

  private Timeline timelineOf(RowRef row) {
    checkAll(List.of(row));
    return Objects.requireNonNullElseGet(timelines.get(row), Timeline::new);
  }

  private void readWithEnds(Set<RowRef> entities) {
    if (!timelines.keySet().containsAll(entities)) {
      readWithEnds(entities.stream().flatMap(this::endsOf).collect(toSet()));
      timelines.putAll(
          read(entities.stream().filter(row -> !timelines.containsKey(row)).collect(toSet())));
    }
  }

  /** Reads the lives of entities whose parents and targets have already been read. */
  private Map<RowRef, Timeline> read(Set<RowRef> entities) {
    Set<RowRef> visibleEnds =
        entities.stream().flatMap(this::endsOf).filter(end -> !hidesLast(end)).collect(toSet());
    Set<RowRef> hidden = rows.hiddenAmong(entities, lookup, visibleEnds);
    HistoryTable table = history.table(session);
    Map<SmartId, List<Start>> starts = Lives.startsOf(history, session, entities);
    List<RowRef> children = entities.stream().filter(row -> row.type().isComposed()).toList();
    Map<RowRef, Boolean> trashed = new HashMap<>();
    RowState.read(session, model.database(), children, RowLock.NONE)
        .forEach(state -> trashed.put(state.row(), state.isTrashed()));
    // The current parent of a deleted or trashed child may not be the one that it had.
    Map<SmartId, StoredVersion> lastOfEnded =
        table.latest(
            children.stream()
                .filter(row -> trashed.getOrDefault(row, true))
                .map(RowRef::id)
                .toList());
    Map<RowRef, Timeline> read = new HashMap<>();
    for (RowRef row : entities) {
      Timeline lives = new Timeline();
      for (Start start : starts.getOrDefault(row.id(), List.of())) {
        lives.starts.add(start);
        Optional<StoredVersion> last =
            start.followsKept()
                ? history.table(session, start.tenant()).version(row.id(), start.number() - 1)
                : Optional.empty();
        if (last.isEmpty()) {
          lives.afterUnknown.add(start);
        } else if (hidesEnded(row, last, endOf(row, last.get()))) {
          lives.afterHidden.add(start);
        }
      }
      StoredVersion last = lastOfEnded.get(row.id());
      if (last != null && !trashed.containsKey(row)) {
        lives.lastIsHidden = hidesEnded(row, Optional.of(last), endOf(row, last));
      } else {
        lives.endsWereHidden =
            last != null && endsOf(row).anyMatch(end -> hidesWhen(end, endOf(row, last)));
        lives.lastIsHidden = lives.endsWereHidden || hidden.contains(row);
      }
      read.put(row, lives);
    }
    return read;
  }

  /**
   * What happens to a row in the trash says nothing of the lives that its parent and target had.
   */
  private EntityVersion endOf(RowRef row, StoredVersion last) {
    if (endsOf(row).allMatch(end -> timelineOf(end).starts.isEmpty())) {
      return last.version();
    }
    HistoryTable table = history.table(session, last.tenant());
    return last.softDelete(number -> table.version(row.id(), number)).version();
  }

  /**
   * Whether a life that has ended is hidden.
   *
   * @param last its last version, if that is kept
   * @param during a version, of any entity, that was written in that life
   */
  private boolean hidesEnded(RowRef row, Optional<StoredVersion> last, EntityVersion during) {
    return checks.computeIfAbsent(row.type(), type -> rows.hidesEnded(type, lookup)).test(row, last)
        || endsOf(row).anyMatch(end -> hidesWhen(end, during));
  }

  /** Whether an id was in a hidden life when a version of another entity was written. */
  private boolean hidesWhen(RowRef row, EntityVersion version) {
    Timeline lives = timelineOf(row);
    for (Start start : lives.starts) {
      // A transaction that begins a life may also have ended the children of the one before.
      if (version.change().equals(start.change())
          ? version.status() != EntityVersion.Status.LIVE
          : !version.at().isAfter(start.at())) {
        if (lives.afterUnknown.contains(start)
            ? hidesEnded(row, Optional.empty(), version)
            : lives.afterHidden.contains(start)) {
          return true;
        }
        // If the times are equal it may have been either life, so the next must be visible too.
        if (version.at().isBefore(start.at())) {
          return false;
        }
      }
    }
    return lives.lastIsHidden;
  }

  private Stream<RowRef> endsOf(RowRef row) {
    return row.type().declaration().ends().stream().flatMap(end -> model.endOf(row, end).stream());
  }
}
