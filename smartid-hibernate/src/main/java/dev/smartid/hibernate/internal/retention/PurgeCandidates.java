package dev.smartid.hibernate.internal.retention;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Hold;
import dev.smartid.hibernate.internal.model.RowRef;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The deletes that have lain in the trash long enough, and what has been found to hold them. */
final class PurgeCandidates {
  static final int HOLDS_PER_ENTITY = 10;

  private final Map<RowRef, Delete> deletes = new LinkedHashMap<>();
  private final Map<SmartId, List<Hold>> holds = new TreeMap<>();

  /** For each due member of a collection, the owners that stay and keep a place for it. */
  private final Map<RowRef, Set<RowRef>> owners = new HashMap<>();

  private boolean ordered;

  /** What one delete took. It leaves as a whole, or not at all. */
  static final class Delete {
    final MaintainedUnit store;
    private final Instant at;

    /** Each with the mark that it was found under. The entity that was removed comes first. */
    final Map<RowRef, Long> members = new LinkedHashMap<>(2);

    /** What it holds if it stays, once for each member and target. */
    private final Map<List<RowRef>, Claim> claims = new LinkedHashMap<>(2);

    private boolean stays;
    private boolean gone;

    Delete(MaintainedUnit store, Instant at) {
      this.store = store;
      this.at = at;
    }

    boolean stays() {
      return stays;
    }

    /** Its batch has committed, so it is gone unless it stays. */
    void settle() {
      gone = !stays;
    }
  }

  private record Claim(Delete target, Hold hold) {}

  void add(Delete delete, RowRef row, long mark) {
    delete.members.put(row, mark);
    deletes.put(row, delete);
  }

  @Nullable Delete deleteOf(RowRef row) {
    return deletes.get(row);
  }

  /** The entities that nothing is known to hold. */
  Set<RowRef> free() {
    return deletes.entrySet().stream()
        .filter(member -> !member.getValue().stays)
        .map(Map.Entry::getKey)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  /**
   * Notes a reference, and returns true, if it is only a place that an owner who stays keeps for a
   * member.
   */
  boolean keepsPlace(ReferringRow reference) {
    RowRef owner = reference.holder();
    if (owner == null || deletes.containsKey(owner) || !reference.isLoosePlace()) {
      return false;
    }
    owners.computeIfAbsent(reference.target(), absent -> new HashSet<>()).add(owner);
    return true;
  }

  Set<RowRef> ownersOf(RowRef member) {
    return owners.getOrDefault(member, Set.of());
  }

  /** Whether an owner's version lists a member only for its place, so that no old copy shows it. */
  boolean isHiddenIn(EntityVersion version, RowRef owner, RowRef member) {
    return ownersOf(member).contains(owner)
        && version.kind() != EntityVersion.Kind.BASELINE
        && !version.at().isBefore(requireNonNull(deletes.get(member)).at);
  }

  /**
   * Notes a reference to a due entity. It holds at once, unless its holder may leave first. Once
   * the order is fixed, that is so only for the references that the order was made for.
   */
  void referred(RowRef target, @Nullable RowRef holder, Supplier<Hold> hold) {
    Delete held = requireNonNull(deletes.get(target));
    Delete from = holder == null ? null : deletes.get(holder);
    if (from == held || held.gone) {
      return;
    }
    if (from != null && !from.stays && !from.gone) {
      List<RowRef> pair = List.of(requireNonNull(holder), target);
      if (!ordered || from.claims.containsKey(pair)) {
        from.claims.computeIfAbsent(pair, absent -> new Claim(held, hold.get()));
        return;
      }
    }
    if (holds.getOrDefault(target.id(), List.of()).size() < HOLDS_PER_ENTITY) {
      report(hold.get());
    }
    keep(held);
  }

  /** Keeps a delete, and all that it refers to. */
  void keep(Delete first) {
    Deque<Delete> open = new ArrayDeque<>(List.of(first));
    while (!open.isEmpty()) {
      Delete delete = open.pop();
      if (!delete.stays) {
        delete.stays = true;
        for (Claim claim : delete.claims.values()) {
          if (!claim.target.gone) {
            report(claim.hold);
            open.push(claim.target);
          }
        }
      }
    }
  }

  /** Each holder is named once, as its versions mostly repeat its row. */
  void report(Hold hold) {
    List<Hold> own = holds.computeIfAbsent(hold.id(), absent -> new ArrayList<>());
    if (own.size() < HOLDS_PER_ENTITY
        && own.stream()
            .noneMatch(
                other ->
                    hold.holder() == null
                        ? other.equals(hold)
                        : hold.holder().equals(other.holder()))) {
      own.add(hold);
    }
  }

  /**
   * The deletes that can leave, those that refer to each other together, and each before those that
   * it refers to.
   */
  List<List<Delete>> inOrder() {
    ordered = true;
    return ReferenceCycles.of(
        deletes.values().stream().filter(delete -> !delete.stays).distinct().toList(),
        delete ->
            delete.claims.values().stream()
                .map(Claim::target)
                .filter(target -> !target.stays)
                .toList());
  }

  /** Every entity that stayed, with what holds it or else another of its delete. */
  Map<SmartId, List<Hold>> held() {
    Map<SmartId, List<Hold>> held = new TreeMap<>();
    holds.forEach((id, own) -> held.put(id, List.copyOf(own)));
    deletes.values().stream()
        .filter(Delete::stays)
        .distinct()
        .forEach(
            delete -> {
              List<SmartId> ids = delete.members.keySet().stream().map(RowRef::id).toList();
              ids.stream()
                  .filter(holds::containsKey)
                  .findFirst()
                  .ifPresent(
                      cause ->
                          ids.forEach(
                              id ->
                                  held.computeIfAbsent(
                                      id, absent -> List.of(sameDelete(id, cause, "is held")))));
            });
    return Collections.unmodifiableMap(held);
  }

  static Hold sameDelete(SmartId id, SmartId other, String why) {
    return new Hold(
        id,
        Hold.Kind.SAME_DELETE,
        other,
        "%s went to the trash with %s, which %s.".formatted(id, other, why));
  }
}
