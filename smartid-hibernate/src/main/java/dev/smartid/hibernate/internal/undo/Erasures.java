package dev.smartid.hibernate.internal.undo;

import static java.util.stream.Collectors.groupingBy;

import dev.smartid.hibernate.Erasure;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.history.store.ErasureTable;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** What maintenance has erased or redacted of some entities, which must not come back. */
final class Erasures {
  private final SmartModel model;
  private final Map<String, List<Erasure>> bySubject;

  Erasures(UndoSession undo, Collection<RowRef> rows) {
    this.model = undo.model;
    Set<String> subjects = new LinkedHashSet<>();
    for (RowRef row : rows) {
      subjects.add(row.type().name());
      withParents(row).forEach(member -> subjects.add(member.toString()));
    }
    this.bySubject =
        new ErasureTable(undo.history, undo.session)
            .about(subjects, RowLock.CURRENT).stream()
                .collect(groupingBy(erasure -> Objects.toString(erasure.id(), erasure.type())));
  }

  /**
   * Refuses to take whole states from a snapshot that still shows what has been erased or redacted
   * of some locked rows.
   */
  static void checkSnapshot(UndoSession undo, Collection<RowRef> rows, RowRef reverted) {
    if (undo.model.database().readsLagBehindWrites()) {
      Map<String, List<Erasure>> all = new Erasures(undo, rows).bySubject;
      if (new ErasureTable(undo.history, undo.session).about(all.keySet(), RowLock.NONE).size()
          < all.values().stream().mapToInt(List::size).sum()) {
        throw Refusals.stale(
            reverted, "has had data erased or redacted since this transaction's first read");
      }
    }
  }

  /** Whether an entity was erased after a time. For a child, the record has only its parent. */
  boolean isErased(RowRef row, Instant after) {
    return !bySubject.isEmpty()
        && withParents(row)
            .anyMatch(
                member -> of(member.toString(), Erasure.Kind.ERASED, after).findAny().isPresent());
  }

  /** The paths that were redacted after a time, in an entity or in the history of its type. */
  List<String> redactedPaths(RowRef row, Instant after) {
    return bySubject.isEmpty()
        ? List.of()
        : Stream.of(row.toString(), row.type().name())
            .flatMap(subject -> of(subject, Erasure.Kind.REDACTED, after))
            .flatMap(erasure -> erasure.fields().stream())
            .toList();
  }

  private Stream<Erasure> of(String subject, Erasure.Kind kind, Instant after) {
    return bySubject.getOrDefault(subject, List.of()).stream()
        .filter(erasure -> erasure.kind() == kind && erasure.at().isAfter(after));
  }

  private Stream<RowRef> withParents(RowRef row) {
    return Stream.concat(Stream.of(row), model.parentOf(row).stream().flatMap(this::withParents));
  }
}
