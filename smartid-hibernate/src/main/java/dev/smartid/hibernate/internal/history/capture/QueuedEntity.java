package dev.smartid.hibernate.internal.history.capture;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.history.capture.CaptureQueue.Entry;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.metamodel.model.domain.NavigableRole;
import org.jspecify.annotations.Nullable;

/** The queued writes of one entity, and the states that it has gone through. */
public final class QueuedEntity {
  /**
   * How many characters of large fields the states of one entity keep. Each write to a large
   * collection has a state with all of it, so that many of them would fill the heap.
   */
  private static final int MAX_KEPT = 1_000_000;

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
   * @param reload encodes the row again, if it lacks the texts of its large fields
   */
  public record State(
      RowReader.@Nullable Row row,
      boolean readable,
      @Nullable Entry cause,
      boolean deleted,
      @Nullable Supplier<RowReader.Row> reload) {
    public State(
        RowReader.@Nullable Row row, boolean readable, @Nullable Entry cause, boolean deleted) {
      this(row, readable, cause, deleted, null);
    }

    /** The state with the texts of its large fields. */
    public State whole() {
      return reload == null ? this : new State(reload.get(), readable, cause, deleted);
    }

    /** The state with another row, which is made of its whole one. */
    public State map(UnaryOperator<RowReader.Row> change) {
      Supplier<RowReader.Row> source = reload;
      if (row == null) {
        return this;
      }
      return source == null
          ? new State(change.apply(row), readable, cause, deleted)
          : new State(row, readable, cause, deleted, () -> change.apply(source.get()));
    }

    private long textLength() {
      return row == null ? 0 : row.texts().values().stream().mapToLong(String::length).sum();
    }

    private State withoutTexts(Supplier<RowReader.Row> source) {
      RowReader.Row full = requireNonNull(row);
      return new State(
          new RowReader.Row(
              full.ref(), full.schema(), full.tenant(), full.mark(), 0, full.document(), Map.of()),
          readable,
          cause,
          deleted,
          source);
    }
  }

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

  /** Leaves out the entries of others that come after an id. */
  void retainUpTo(long last) {
    writes.removeIf(write -> !write.entry.own() && write.entry.id() > last);
  }

  /**
   * On InnoDB, transactions can write to an entity's further tables at the same time. Where they
   * have written different rows, this puts each one's writes together, in the order of their ends.
   */
  public void untangle(ToLongFunction<Entry> endOf) {
    int start = 0;
    for (int end = 0; end <= writes.size(); end++) {
      if (end == writes.size()
          || writes.get(end).row.source().isRoot
          || writes.get(end).entry.own()) {
        List<Write> together = writes.subList(start, end);
        if (areOfDifferentRows(together)) {
          together.sort(Comparator.comparingLong(write -> endOf.applyAsLong(write.entry)));
        }
        start = end + 1;
      }
    }
  }

  private static boolean areOfDifferentRows(List<Write> writes) {
    Map<Object, String> writers = new HashMap<>();
    for (Write write : writes) {
      String writer = writers.putIfAbsent(write.row.identity(), write.entry.change());
      if (writer != null && !writer.equals(write.entry.change())) {
        return false;
      }
    }
    return true;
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
    List<Write> known = List.copyOf(inserted ? beforeInsert(!current.isEmpty()) : writes);
    EntityRows rows = new EntityRows(row, reader, inserted ? List.of() : current);
    RowReader.Row now = rows.state(null, false).row();
    undo(rows, inserted ? List.of() : later);
    known.forEach(write -> rows.confirm(write.row, write.entry.added()));
    EntityRows atEnd = rows.copy();
    List<State> states = new ArrayList<>();
    long kept = 0;
    for (int end = known.size(); end > 0; ) {
      Entry last = known.get(end - 1).entry;
      int start = end;
      boolean removesRoot = false;
      while (start > 0 && isSameTransaction(known.get(start - 1).entry, last)) {
        Write write = known.get(--start);
        removesRoot |= write.row.source().isRoot && !write.entry.added();
      }
      State state = rows.state(last, removesRoot);
      if (kept > MAX_KEPT && state.textLength() > 0) {
        List<Write> following = known.subList(end, known.size());
        state =
            state.withoutTexts(
                () -> requireNonNull(undo(atEnd.copy(), following).state(null, false).row()));
      }
      kept += state.textLength();
      states.add(state);
      undo(rows, known.subList(start, end));
      end = start;
    }
    states.add(rows.state(null, false));
    Collections.reverse(states);
    return new Timeline(states, now);
  }

  private static EntityRows undo(EntityRows rows, List<Write> done) {
    for (int i = done.size() - 1; i >= 0; i--) {
      rows.undo(done.get(i).row, done.get(i).entry.added());
    }
    return rows;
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
