package dev.smartid.hibernate.internal.history.capture;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.history.capture.CaptureQueue.Entry;
import dev.smartid.hibernate.internal.history.store.Documents.Document;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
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

  record Write(Entry entry, TableRow row) {
    Write with(TableRow other) {
      return new Write(entry, other);
    }

    boolean isOfRoot() {
      return row.source().isRoot;
    }

    /** Whether both are of one transaction. */
    boolean isWith(Write other) {
      return entry.own()
          ? other.entry.own()
          : !other.entry.own() && entry.change().equals(other.entry.change());
    }

    /** Whether it goes on with the row of the write before it, in a table that has only one. */
    boolean continues(Write previous) {
      return previous.entry.added() ? !entry.added() : entry.added() && isWith(previous);
    }

    /** Whether nothing has changed such a row since the write before it. */
    boolean findsRowAsLeftBy(Write previous) {
      return entry.added()
          ? !previous.entry.added()
          : previous.entry.added()
              && entry.image().equals(previous.entry.image())
              && row.missing().equals(previous.row.missing());
    }
  }

  /**
   * The entity at some time.
   *
   * @param row null if it did not exist, or cannot be read
   * @param readable false if the mapping cannot load what its tables held
   * @param cause the last write of the transaction that has left it so. Null if no trigger saw one,
   *     as for the first state.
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
   * @param states the one before the first write, one for each transaction, and any that the entity
   *     is known to have reached unseen
   * @param now the entity as its tables have it, if they do
   * @param samples the entity in any of its states, for each tenant that it has had
   * @param statesAfter the states, given the last version. Null if that has nothing to add to them.
   */
  public record Timeline(
      List<State> states,
      RowReader.@Nullable Row now,
      Collection<RowReader.Row> samples,
      @Nullable Function<Document, List<State>> statesAfter) {}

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
  boolean isComplete() {
    return writes.stream().allMatch(write -> write.row.isComplete());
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
        .filter(Write::isOfRoot)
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
    return tenants().count() > 1;
  }

  private Stream<String> tenants() {
    return writes.stream()
        .filter(Write::isOfRoot)
        .map(write -> write.row.values())
        .filter(Objects::nonNull)
        .map(values -> reader.tenantOf(values::get))
        .distinct();
  }

  /**
   * Works back from the rows that the entity has now.
   *
   * @param later the writes that those have besides the entity's, and that get no state yet
   * @param inserted whether the library has just inserted those, so that they are of a new life
   * @param cascaded the tables whose rows may go unseen when it is deleted
   */
  Timeline timeline(
      List<TableRow> current,
      List<Write> later,
      boolean inserted,
      Supplier<List<CaptureSource>> cascaded) {
    EntityRows end = new EntityRows(row, reader, inserted ? List.of() : current);
    RowReader.Row now = end.state(null, false).row();
    List<Write> ahead = removalsFirst(inserted ? List.of() : later, end);
    for (int i = ahead.size() - 1; i >= 0; i--) {
      end.undo(ahead.get(i).row, ahead.get(i).entry.added());
    }
    List<Write> known = removalsFirst(inserted ? beforeInsert(!current.isEmpty()) : writes, end);
    Replay replay = new Replay(row, reader, known, end, cascaded, null);
    List<State> states = statesOf(replay.steps(), end);
    Map<String, RowReader.Row> samples = new LinkedHashMap<>();
    states.stream()
        .map(State::row)
        .filter(Objects::nonNull)
        .forEach(state -> samples.putIfAbsent(state.tenant(), state));
    if (!replay.needsLastVersion()) {
      return new Timeline(states, now, samples.values(), null);
    }
    // Without the last version, no state may be readable.
    tenants().limit(1).forEach(tenant -> samples.putIfAbsent(tenant, emptyRow(tenant)));
    return new Timeline(
        states,
        now,
        samples.values(),
        version -> statesOf(new Replay(row, reader, known, end, cascaded, version).steps(), end));
  }

  /**
   * A statement that gives one row the key of another may queue the new row before the old one.
   * That shows in a removal after which the table still has a row.
   *
   * @param end the rows after the writes
   */
  private static List<Write> removalsFirst(List<Write> queued, EntityRows end) {
    List<Write> ordered = new ArrayList<>(queued);
    Map<CaptureSource, Boolean> hasRow = new HashMap<>();
    Map<CaptureSource, Integer> misplaced = new HashMap<>();
    for (int i = ordered.size() - 1; i >= 0; i--) {
      Write write = ordered.get(i);
      CaptureSource source = write.row.source();
      Integer removal = misplaced.remove(source);
      if (removal != null && write.entry.added() && write.isWith(ordered.get(removal))) {
        Collections.swap(ordered, i, removal);
      } else if (!write.entry.added()
          && source.collections.isEmpty()
          && hasRow.getOrDefault(source, end.rowIn(source) != null)) {
        misplaced.put(source, i);
      }
      hasRow.put(source, !ordered.get(i).entry.added());
    }
    return ordered;
  }

  /** The rows at the end are a state of their own only if the triggers have missed columns. */
  private List<State> statesOf(List<Replay.Step> steps, EntityRows end) {
    EntityRows rows = end.copy();
    List<State> states = new ArrayList<>();
    long kept = 0;
    for (int i = steps.size() - 1; i >= 0; i--) {
      Replay.Step step = steps.get(i);
      List<Replay.Step> following = steps.subList(i + 1, steps.size());
      if (!following.isEmpty() || !isComplete()) {
        State state = rows.state(step.cause(), step.removesRoot());
        if (kept > MAX_KEPT && state.textLength() > 0) {
          state = state.withoutTexts(() -> rowBefore(following, end));
        }
        kept += state.textLength();
        states.add(state);
      }
      step.takeBack(rows);
    }
    states.add(rows.state(null, false));
    Collections.reverse(states);
    return states;
  }

  private static RowReader.Row rowBefore(List<Replay.Step> steps, EntityRows end) {
    EntityRows rows = end.copy();
    for (int i = steps.size() - 1; i >= 0; i--) {
      steps.get(i).takeBack(rows);
    }
    return requireNonNull(rows.state(null, false).row());
  }

  private RowReader.Row emptyRow(String tenant) {
    return new RowReader.Row(
        row, reader.schemaOf(row.type().persister()), tenant, 0, 0, "", Map.of());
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
}
