package dev.smartid.hibernate.internal.retention;

import static dev.smartid.hibernate.internal.history.store.TransactionInfo.microsOf;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Hold;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.retention.spill.SpillSpace;
import dev.smartid.hibernate.internal.retention.spill.SpilledGraph;
import dev.smartid.hibernate.internal.retention.spill.SpilledLongs;
import dev.smartid.hibernate.internal.retention.spill.SpilledSet;
import dev.smartid.hibernate.internal.retention.spill.SpilledTexts;
import dev.smartid.hibernate.internal.support.TextLog;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The entities whose time in the trash is over, grouped by their delete, and the references among
 * them. A delete is purged as a whole, or not at all.
 *
 * <p>There can be millions, so entities and deletes are numbered, and what is known about them is
 * kept in spilled collections under those numbers.
 */
final class PurgeCandidates {
  /** Stands for the mark of a member that has only versions. No row has it. */
  static final long NO_ROW = -1;

  private static final int NONE = -1;

  private final MaintenanceJob job;
  private final List<MaintainedUnit> units;
  private final SpillSpace space;
  private final PurgeHolds holds;

  // By entity
  private final SpilledSet entities;
  private final SpilledLongs marks;
  private final SpilledLongs deleteOfEntity;

  // By delete
  private final SpilledGraph members;
  private final SpilledLongs times;
  private final SpilledLongs finished;

  /** For each delete that stays, how many were known to stay by then. For the others, 0. */
  private final SpilledLongs keptAs;

  private int keptCount;
  private final SpilledLongs toKeep;

  // By reference from one delete to another, which holds its target only if the first one stays
  private final SpilledGraph references;
  private final SpilledSet referringPairs;
  private final SpilledTexts referenceHolds;

  // By membership of a candidate in a collection whose owner is no candidate
  private final SpilledGraph memberships;
  private final SpilledSet membershipPairs;

  private final SpilledLongs purged;
  private boolean ordered;

  /**
   * One delete.
   *
   * @param members each with the mark that it was found with. The root comes first.
   */
  record Delete(int number, MaintainedUnit unit, Map<RowRef, Long> members) {}

  /** The candidates that nothing was known to hold at one moment, and their types. */
  record Unheld(Predicate<RowRef> rows, Set<SmartType> types) {}

  PurgeCandidates(MaintenanceJob job, SpillSpace space, PurgeHolds holds) {
    this.job = job;
    this.units = List.copyOf(job.units());
    this.space = space;
    this.holds = holds;
    this.entities = new SpilledSet(space);
    this.marks = new SpilledLongs(space);
    this.deleteOfEntity = new SpilledLongs(space);
    this.members = new SpilledGraph(space);
    this.times = new SpilledLongs(space);
    this.finished = new SpilledLongs(space);
    this.keptAs = new SpilledLongs(space);
    this.toKeep = new SpilledLongs(space);
    this.references = new SpilledGraph(space);
    this.referringPairs = new SpilledSet(space);
    this.referenceHolds = new SpilledTexts(space);
    this.memberships = new SpilledGraph(space);
    this.membershipPairs = new SpilledSet(space);
    this.purged = new SpilledLongs(space);
  }

  /** Adds a delete, with its root first. */
  void addDelete(List<RowRef> rows, long mark, Instant at) {
    int delete = times.add(microsOf(at));
    rows.forEach(row -> add(delete, row, mark));
  }

  /** Adds an entity to the delete of a candidate. */
  void addBeside(RowRef candidate, RowRef row, long mark) {
    add(deleteOf(candidate), row, mark);
  }

  private void add(int delete, RowRef row, long mark) {
    if (entities.add(textOf(row))) {
      marks.add(mark);
      members.add(delete, deleteOfEntity.add(delete));
    }
  }

  boolean contains(RowRef row) {
    return numberOf(row) != NONE;
  }

  /** Whether a candidate's delete is known to stay. */
  boolean stays(RowRef row) {
    return stays(deleteOf(row));
  }

  /** Hands over all candidates, some at a time. */
  void forEachBlock(int size, Consumer<Set<RowRef>> work) {
    for (int first = 0; first < entities.size(); first += size) {
      Set<RowRef> block = new LinkedHashSet<>();
      IntStream.range(first, Math.min(entities.size(), first + size))
          .forEach(entity -> block.add(rowOf(entities.get(entity))));
      work.accept(block);
    }
  }

  Unheld unheld() {
    Set<SmartType> types = new HashSet<>();
    IntStream.range(0, entities.size())
        .filter(entity -> !stays(deleteOfEntity.getInt(entity)))
        .forEach(entity -> types.add(rowOf(entities.get(entity)).type()));
    int keptBefore = keptCount;
    return new Unheld(
        row -> {
          int delete = types.contains(row.type()) ? deleteOf(row) : NONE;
          return delete != NONE && (!stays(delete) || keptAs.get(delete) > keptBefore);
        },
        types);
  }

  /**
   * Notes a reference, and returns true, if it only lists a candidate in the collection of an owner
   * that stays. Such a reference does not hold.
   */
  boolean noteMembership(ReferringRow reference) {
    RowRef owner = reference.referrer();
    if (owner == null || !reference.isLoosePlace() || contains(owner)) {
      return false;
    }
    if (membershipPairs.add(pairOf(reference.target(), owner))) {
      memberships.add(numberOf(reference.target()), membershipPairs.size() - 1);
    }
    return true;
  }

  /** The owners that have been {@linkplain #noteMembership noted} for a candidate. */
  List<RowRef> ownersOf(RowRef member) {
    return memberships
        .targetsOf(numberOf(member))
        .mapToObj(membershipPairs::get)
        .map(pair -> rowOf(pair.substring(pair.indexOf(' ') + 1)))
        .toList();
  }

  /** Whether an owner's version lists a member that was trashed by then, and so never shows it. */
  boolean isHiddenIn(EntityVersion version, RowRef owner, RowRef member) {
    return version.kind() != EntityVersion.Kind.BASELINE
        && membershipPairs.indexOf(pairOf(member, owner)) != NONE
        && microsOf(version.at()) >= times.get(deleteOf(member));
  }

  /**
   * Notes a reference to a candidate. It holds at once, unless it comes from a candidate that may
   * be purged first. Once the order is fixed, that is so only for references that were known then.
   */
  void noteReference(RowRef target, @Nullable RowRef referrer, Supplier<Hold> hold) {
    int targetNumber = numberOf(target);
    int referrerNumber = referrer == null ? NONE : numberOf(referrer);
    int to = deleteOfEntity.getInt(targetNumber);
    int from = referrerNumber == NONE ? NONE : deleteOfEntity.getInt(referrerNumber);
    if (from == to || isGone(to)) {
      return;
    }
    if (from != NONE && !stays(from) && !isGone(from)) {
      String pair = referrerNumber + " " + targetNumber;
      if (!ordered && referringPairs.add(pair)) {
        references.add(from, to);
        referenceHolds.add(textOf(hold.get()));
      }
      if (referringPairs.indexOf(pair) != NONE) {
        return;
      }
    }
    if (!holds.isFull(target.id())) {
      holds.add(hold.get());
    }
    keep(to);
  }

  /** Keeps a candidate's delete, and all that it refers to. */
  void keep(RowRef row) {
    keep(deleteOf(row));
  }

  private void keep(int first) {
    toKeep.add(first);
    while (toKeep.size() > 0) {
      int delete = toKeep.popInt();
      if (!stays(delete)) {
        keptAs.set(delete, ++keptCount);
        for (int edge : references.edgesOf(delete).toArray()) {
          if (!isGone(references.targetOf(edge))) {
            holds.add(holdOf(referenceHolds.get(edge)));
            toKeep.add(references.targetOf(edge));
          }
        }
      }
    }
  }

  /**
   * Fixes the order, and hands over the deletes that nothing is known to hold. Those that refer to
   * each other come together, and each comes before those that it refers to.
   */
  void forEachInOrder(Consumer<List<Delete>> work) {
    ordered = true;
    ReferenceCycles.forEach(
        space,
        references,
        times.size(),
        cycle -> {
          if (!stays(cycle.get(0))) { // which would keep the rest of its cycle
            work.accept(cycle.stream().map(this::delete).toList());
          }
        });
  }

  /** The transaction that was to purge some deletes has committed, and has removed these rows. */
  void finish(List<Delete> deletes, Set<RowRef> removed) {
    deletes.forEach(delete -> finished.set(delete.number, stays(delete.number) ? 0 : 1));
    removed.forEach(row -> purged.add(numberOf(row)));
  }

  /** The ids of the removed rows, in order. The list outlives the {@link SpillSpace}. */
  List<SmartId> purged() {
    purged.sort(Comparator.comparing(entities::get));
    TextLog ids = new TextLog();
    for (int i = 0; i < purged.size(); i++) {
      ids.add(idIn(entities.get(purged.getInt(i))));
    }
    return new CompressedIds(ids);
  }

  /** Hands over the members of each delete that stays. */
  void forEachKept(Consumer<List<SmartId>> work) {
    IntStream.range(0, times.size())
        .filter(this::stays)
        .mapToObj(delete -> delete(delete).members.keySet().stream().map(RowRef::id).toList())
        .forEach(work);
  }

  private Delete delete(int number) {
    Map<RowRef, Long> rows = new LinkedHashMap<>(2);
    members
        .targetsOf(number)
        .forEach(entity -> rows.put(rowOf(entities.get(entity)), marks.get(entity)));
    return new Delete(number, job.unitOf(rows.keySet().iterator().next().type()), rows);
  }

  private boolean stays(int delete) {
    return keptAs.get(delete) != 0;
  }

  private boolean isGone(int delete) {
    return finished.get(delete) != 0;
  }

  private int numberOf(RowRef row) {
    return entities.indexOf(textOf(row));
  }

  private int deleteOf(RowRef row) {
    int entity = numberOf(row);
    return entity == NONE ? NONE : deleteOfEntity.getInt(entity);
  }

  private String pairOf(RowRef member, RowRef owner) {
    return numberOf(member) + " " + textOf(owner);
  }

  /** The id, and the persistence unit, as two units may have the same type. It sorts as ids do. */
  private String textOf(RowRef row) {
    return row.id() + " " + units.indexOf(job.unitOf(row.type()));
  }

  private RowRef rowOf(String text) {
    MaintainedUnit unit = units.get(Integer.parseInt(text.substring(text.indexOf(' ') + 1)));
    return unit.model().rowOf(SmartId.parse(idIn(text))).orElseThrow();
  }

  private static String idIn(String text) {
    return text.substring(0, text.indexOf(' '));
  }

  private static String textOf(Hold hold) {
    String referrer = Objects.toString(hold.holder(), "");
    return hold.id() + " " + hold.kind().name() + " " + referrer + " " + hold.description();
  }

  private static Hold holdOf(String text) {
    String[] parts = text.split(" ", 4);
    return new Hold(
        SmartId.parse(parts[0]),
        Hold.Kind.valueOf(parts[1]),
        parts[2].isEmpty() ? null : SmartId.parse(parts[2]),
        parts[3]);
  }
}
