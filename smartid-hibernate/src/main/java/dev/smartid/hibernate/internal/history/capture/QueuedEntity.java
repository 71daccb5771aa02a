package dev.smartid.hibernate.internal.history.capture;

import dev.smartid.hibernate.internal.history.capture.CaptureQueue.Entry;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.metamodel.model.domain.NavigableRole;
import org.jspecify.annotations.Nullable;

/** The queued writes of one entity, and the states that it has gone through. */
public final class QueuedEntity {
  private final RowRef row;
  private final RowReader reader;

  /** In their order, but for the running transaction's own, which will commit last. */
  private final List<Write> writes;

  record Write(Entry entry, TableRow row) {}

  /**
   * The entity at some time.
   *
   * @param row null if it did not exist, or cannot be read
   * @param readable false if the mapping cannot load what its tables held
   * @param cause the last write of the transaction that has left it so. The first state has none.
   * @param deleted whether that transaction has deleted the entity
   */
  public record State(
      RowReader.@Nullable Row row, boolean readable, @Nullable Entry cause, boolean deleted) {}

  /**
   * What has become of the entity.
   *
   * @param states the one before the first write, and then one for each transaction
   * @param now the entity as its tables have it, if they do
   */
  public record Timeline(List<State> states, RowReader.@Nullable Row now) {}

  QueuedEntity(RowRef row, RowReader reader, List<Write> writes) {
    this.row = row;
    this.reader = reader;
    this.writes = new ArrayList<>(writes);
    this.writes.sort(
        Comparator.comparing((Write write) -> write.entry.own())
            .thenComparingLong(write -> write.entry.id()));
  }

  public RowRef row() {
    return row;
  }

  /** The entries of the running transaction, or those of all others. */
  public List<Entry> entries(boolean own) {
    return writes.stream().map(Write::entry).filter(entry -> entry.own() == own).toList();
  }

  List<Write> writes() {
    return writes;
  }

  Stream<Entry> allEntries() {
    return writes.stream().map(Write::entry);
  }

  /** Leaves out the entries of others that are not among some. */
  public void retain(Set<Long> ids) {
    writes.removeIf(write -> !write.entry.own() && !ids.contains(write.entry.id()));
  }

  /** Whether the triggers have kept every column that today's documents need. */
  public boolean isComplete() {
    return writes.stream().allMatch(write -> write.row.missing().isEmpty());
  }

  /** The collections whose tables have been written. */
  public Set<NavigableRole> writtenCollections() {
    return writes.stream()
        .flatMap(write -> write.row.source().collections.stream())
        .map(many -> many.role())
        .collect(Collectors.toSet());
  }

  /** The tenant that the entity had, if the last write of its own row has deleted it. */
  public Optional<String> tenantIfDeleted() {
    return writes.stream()
        .filter(write -> write.row.source().isRoot)
        .reduce((first, second) -> second)
        .filter(write -> !write.entry.added())
        .map(write -> write.row.values())
        .map(values -> reader.tenantOf(values::get));
  }

  /** Whether the running transaction has put its live row into the trash. */
  public boolean isTrashedByOwn() {
    List<Long> marks =
        writes.stream()
            .filter(write -> write.entry.own() && write.row.source().isRoot)
            .map(write -> write.row.mark())
            .toList();
    return marks.contains(0L) && marks.get(marks.size() - 1) != 0;
  }

  /** Whether its own row has had several tenants. */
  public boolean changesTenant() {
    return writes.stream()
            .filter(write -> write.row.source().isRoot)
            .map(write -> write.row.values())
            .filter(Objects::nonNull)
            .map(values -> reader.tenantOf(values::get))
            .distinct()
            .count()
        > 1;
  }

  /**
   * Works back from the rows that the entity has now.
   *
   * @param later the writes that those have besides the entity's, and that get no state yet
   * @param inserted whether the library has just inserted those, so that they are of a new life
   */
  Timeline timeline(List<TableRow> current, List<Write> later, boolean inserted) {
    List<Write> known = inserted ? beforeInsert(!current.isEmpty()) : writes;
    EntityRows rows = new EntityRows(row, reader, inserted ? List.of() : current);
    RowReader.Row now = rows.state(null, false).row();
    for (int i = later.size() - 1; i >= 0 && !inserted; i--) {
      rows.undo(later.get(i).row, later.get(i).entry.added());
    }
    known.forEach(write -> rows.confirm(write.row, write.entry.added()));
    List<State> states = new ArrayList<>();
    for (int end = known.size(); end > 0; ) {
      Entry last = known.get(end - 1).entry;
      int start = end;
      boolean removesRoot = false;
      while (start > 0 && isSameTransaction(known.get(start - 1).entry, last)) {
        Write write = known.get(--start);
        removesRoot |= write.row.source().isRoot && !write.entry.added();
      }
      states.add(rows.state(last, removesRoot));
      while (end > start) {
        Write write = known.get(--end);
        rows.undo(write.row, write.entry.added());
      }
    }
    states.add(rows.state(null, false));
    Collections.reverse(states);
    return new Timeline(states, now);
  }

  /** Of its own transaction's writes, only a delete that has made room precedes an insert. */
  private List<Write> beforeInsert(boolean exists) {
    List<Write> others = writes.stream().filter(write -> !write.entry.own()).toList();
    Map<Boolean, List<Integer>> roots =
        IntStream.range(others.size(), writes.size())
            .filter(i -> writes.get(i).row.source().isRoot)
            .boxed()
            .collect(Collectors.partitioningBy(i -> writes.get(i).entry.added()));
    List<Integer> additions = roots.getOrDefault(true, List.of());
    List<Integer> removals = roots.getOrDefault(false, List.of());
    boolean replaces =
        exists
            && removals.size() > additions.size()
            && (additions.isEmpty() || removals.get(0) < additions.get(0));
    return replaces ? writes.subList(0, removals.get(removals.size() - 1) + 1) : others;
  }

  private static boolean isSameTransaction(Entry first, Entry second) {
    return first.own() ? second.own() : !second.own() && first.change().equals(second.change());
  }
}
