package dev.smartid.hibernate.randomized;

import dev.smartid.SmartId;
import dev.smartid.hibernate.randomized.Row.Deletion;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** The library's promises, kept in memory. It knows nothing of Hibernate or SQL. */
final class Model {
  /** A row as the transaction of that number left it, on the day of that number. */
  record Version(int number, int transaction, int day, Row state) {}

  private Map<SmartId, Row> working = new TreeMap<>();
  private Map<SmartId, Row> flushed = new TreeMap<>();
  private Map<SmartId, Row> committed = new TreeMap<>();
  private final Map<SmartId, List<Version>> history = new HashMap<>();
  private final Set<SmartId> lockRaised = new HashSet<>();
  private int deletions;
  private int transactions;
  private int today;

  Row row(SmartId id) {
    return working.get(id);
  }

  List<Row> rows(Predicate<Row> filter) {
    return working.values().stream().filter(filter).toList();
  }

  List<Row> live(String type) {
    return rows(row -> row.is(type) && row.isLive());
  }

  List<SmartId> liveAmong(Collection<SmartId> ids) {
    return ids.stream().filter(id -> row(id) != null && row(id).isLive()).toList();
  }

  List<SmartId> liveTasksOf(Row project) {
    return live("task").stream()
        .filter(task -> task.holder.equals(project.id))
        .map(task -> task.id)
        .toList();
  }

  List<Version> versions(SmartId id) {
    return history.getOrDefault(id, List.of());
  }

  Version last(SmartId id) {
    return versions(id).get(versions(id).size() - 1);
  }

  /** A row as the given transaction left it, unless it came later or that is pruned. */
  Optional<Row> asOf(SmartId id, int transaction) {
    return versions(id).stream()
        .filter(version -> version.transaction() <= transaction)
        .reduce((earlier, later) -> later)
        .map(Version::state);
  }

  /** Whether it is no longer known how the given transaction left a row. */
  boolean isPruned(SmartId id, int transaction) {
    return asOf(id, transaction).isEmpty()
        && !versions(id).isEmpty()
        && versions(id).get(0).number() > 1;
  }

  /** Adds a row, or starts a trashed one afresh. */
  Row create(SmartId id, SmartId holder) {
    Row row = new Row(id);
    row.holder = holder;
    working.put(id, row);
    return row;
  }

  /** A live row, and all the live rows that it holds. */
  List<Row> takenWith(Row root) {
    List<Row> taken = new ArrayList<>(List.of(root));
    rows(row -> row.isLive() && root.id.equals(row.holder))
        .forEach(row -> taken.addAll(takenWith(row)));
    return taken;
  }

  void trash(Row root) {
    trash(root, takenWith(root));
  }

  /** As in JPA, a bulk delete does not cascade. The composed child goes along all the same. */
  void trashInBulk(Row root) {
    trash(
        root,
        rows(row -> row.isLive() && List.of(root.id, root.id.child("note")).contains(row.id)));
  }

  /** Like a real delete, it drops the values that were not flushed. */
  private void trash(Row root, List<Row> taken) {
    Deletion deletion = new Deletion(++deletions, root.id);
    for (Row row : taken) {
      Row stored = flushed.get(row.id);
      row.takeValuesOf(stored);
      row.views = stored.views;
      row.deletion = deletion;
      mayRaiseLock(row);
    }
  }

  /** The entities of which a refused restore may name any. Empty if it must succeed. */
  List<SmartId> blockersOf(Row row) {
    if (row.isLive()) {
      return List.of();
    }
    if (!row.deletion.root().equals(row.id) && row(row.deletion.root()) != null) {
      return List.of(row.deletion.root());
    }
    if (row.holder != null && !row(row.holder).isLive()) {
      return List.of(row.holder);
    }
    // Two trashed rows that both keep a value must not lock each other in the trash.
    return keepersOf(row.login, row.id).stream()
        .filter(keeper -> keeper.isLive() || !isReferenced(row))
        .map(keeper -> keeper.id)
        .toList();
  }

  void restore(Row root) {
    Deletion deletion = root.deletion;
    for (Row row : rows(row -> !row.isLive() && row.deletion.equals(deletion))) {
      row.deletion = null;
      mayRaiseLock(row);
    }
  }

  /** The others that keep a login: live ones, and trashed ones to which a live row refers. */
  List<Row> keepersOf(String login, SmartId taker) {
    return rows(
        row ->
            login != null
                && login.equals(row.login)
                && !row.id.equals(taker)
                && (row.isLive() || isReferenced(row)));
  }

  private boolean isReferenced(Row person) {
    return live("project").stream().anyMatch(project -> person.id.equals(project.owner));
  }

  /** Sets the live labels. The trashed ones keep their links. */
  void setLabels(Row project, Collection<SmartId> live) {
    project.labels.removeIf(label -> row(label).isLive());
    project.labels.addAll(live);
  }

  /**
   * Sets the list of stages. The live ones that it lacks are orphans. All that it lacks keep their
   * places.
   */
  void setStages(Row project, List<SmartId> listed) {
    liveAmong(project.stages).stream()
        .filter(id -> !listed.contains(id))
        .forEach(id -> trash(row(id)));
    Iterator<SmartId> next = listed.iterator();
    project.stages.replaceAll(id -> listed.contains(id) ? next.next() : id);
    next.forEachRemaining(project.stages::add);
  }

  void revert(Row row, Row old) {
    row.takeValuesOf(old);
    setLabels(row, liveAmong(old.labels));
    setStages(row, liveAmong(old.stages));
    mayRaiseLock(row);
  }

  /** Notes a write that can raise the lock number, even if the transaction undoes the rest. */
  void mayRaiseLock(Row row) {
    if (row.is("project")) {
      lockRaised.add(row.id);
    }
  }

  void flush() {
    flushed = copy(working);
  }

  void clear() {
    working = copy(flushed);
  }

  void rollback() {
    flushed = copy(committed);
    clear();
    lockRaised.clear();
  }

  /**
   * Appends a version for each net change.
   *
   * @param lockNumberChanged whether the history shows a new lock number. When Hibernate raises one
   *     is its own affair, so the model asks, but only about rows whose versioned fields were
   *     written.
   */
  void commit(Predicate<SmartId> lockNumberChanged) {
    flush();
    transactions++;
    for (Row row : working.values()) {
      boolean same =
          Optional.ofNullable(committed.get(row.id))
              .filter(
                  old ->
                      old.json().equals(row.json()) && Objects.equals(old.deletion, row.deletion))
              .isPresent();
      if (!same || (lockRaised.contains(row.id) && lockNumberChanged.test(row.id))) {
        int number = versions(row.id).isEmpty() ? 1 : last(row.id).number() + 1;
        history
            .computeIfAbsent(row.id, id -> new ArrayList<>())
            .add(new Version(number, transactions, today, row.copy()));
      }
    }
    committed = copy(working);
    lockRaised.clear();
  }

  int today() {
    return today;
  }

  void nextDay() {
    today++;
  }

  void dropOldest(SmartId id, int count) {
    versions(id).subList(0, count).clear();
  }

  /** Deletes rows for good, with their history, in a transaction of its own. */
  void delete(Collection<SmartId> ids) {
    working.keySet().removeAll(ids);
    history.keySet().removeAll(ids);
    for (Row row : working.values()) {
      row.stages.removeIf(ids::contains);
      row.labels.removeIf(ids::contains);
      row.holder = row.holder != null && ids.contains(row.holder) ? null : row.holder;
    }
    commit(id -> false);
    // A trashed owner's version keeps the time of its delete, and so is a change of its own.
    int deleting = transactions;
    for (Row row : rows(row -> !row.isLive() && last(row.id).transaction() == deleting)) {
      List<Version> own = versions(row.id);
      Version last = own.remove(own.size() - 1);
      own.add(new Version(last.number(), ++transactions, last(row.id).day(), last.state()));
    }
  }

  /** Takes purged members out of the versions that only kept their places. */
  void forget(Collection<SmartId> ids) {
    history
        .values()
        .forEach(own -> own.forEach(version -> version.state().stages.removeIf(ids::contains)));
  }

  private static Map<SmartId, Row> copy(Map<SmartId, Row> rows) {
    Map<SmartId, Row> copy = new TreeMap<>();
    rows.forEach((id, row) -> copy.put(id, row.copy()));
    return copy;
  }
}
