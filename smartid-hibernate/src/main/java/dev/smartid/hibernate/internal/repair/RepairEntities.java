package dev.smartid.hibernate.internal.repair;

import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.retention.ReferenceCycles;
import dev.smartid.hibernate.internal.retention.spill.SpillSpace;
import dev.smartid.hibernate.internal.retention.spill.SpilledGraph;
import dev.smartid.hibernate.internal.retention.spill.SpilledLongs;
import dev.smartid.hibernate.internal.retention.spill.SpilledSet;
import dev.smartid.hibernate.internal.undo.Dependencies;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;

/**
 * The entities of a repair, and the graph that orders them. It moves to a temporary file as it
 * grows.
 *
 * <p>Its nodes are numbered: first the selected entities, and then the conditions and the other
 * entities that tie them together. An edge leads to what may not be undone earlier.
 */
final class RepairEntities implements Dependencies.Listener {
  private enum Flag {
    NEEDS_WORK,
    REMOVED,
    HAS_DEPENDENCIES,
    /** A preview has found nothing in its way. */
    PASSED
  }

  private final SpillSpace space;
  private final SpilledSet nodes;
  private final SpilledGraph order;

  /** From each entity to the conditions that it waits for. */
  private final SpilledGraph awaited;

  /** From each entity to the numbers of its selected versions. */
  private final SpilledGraph versions;

  private final SpilledSet tenantNames;
  private final SpilledLongs tenants;
  private final SpilledLongs sizes;
  private final SpilledLongs flags;

  RepairEntities(SpillSpace space) {
    this.space = space;
    this.nodes = new SpilledSet(space);
    this.order = new SpilledGraph(space);
    this.awaited = new SpilledGraph(space);
    this.versions = new SpilledGraph(space);
    this.tenantNames = new SpilledSet(space);
    this.tenants = new SpilledLongs(space);
    this.sizes = new SpilledLongs(space);
    this.flags = new SpilledLongs(space);
  }

  /** Adds a selected version. All must be added before any dependency. */
  void add(StoredVersion version) {
    int entity = nodes.intern(version.id().toString());
    versions.add(entity, Math.toIntExact(version.number()));
    tenants.set(entity, tenantNames.intern(version.tenant()));
    sizes.set(entity, Math.max(sizes.get(entity), version.json().length()));
  }

  /** How many entities are selected. */
  int count() {
    return tenants.size();
  }

  void forEachVersion(int entity, ObjLongConsumer<SmartId> work) {
    SmartId id = SmartId.parse(nodes.get(entity));
    versions.targetsOf(entity).forEach(number -> work.accept(id, number));
  }

  String tenantOf(int entity) {
    return tenantNames.get(tenants.getInt(entity));
  }

  /** About how many characters of documents an entity's undo has in memory. */
  long sizeOf(int entity) {
    return sizes.get(entity);
  }

  void noteSize(SmartId id, long size) {
    int entity = nodeOf(id);
    sizes.set(entity, Math.max(sizes.get(entity), size));
  }

  void noteWork(SmartId id, boolean removed) {
    int entity = nodeOf(id);
    set(entity, Flag.NEEDS_WORK);
    if (removed) {
      set(entity, Flag.REMOVED);
    }
  }

  void notePassed(SmartId id) {
    set(nodeOf(id), Flag.PASSED);
  }

  boolean needsWork(int node) {
    return has(node, Flag.NEEDS_WORK);
  }

  boolean isRemoved(int entity) {
    return has(entity, Flag.REMOVED);
  }

  /** Whether it waits for a condition or brings one about. Being in an aggregate does not count. */
  boolean hasDependencies(int node) {
    return has(node, Flag.HAS_DEPENDENCIES);
  }

  boolean hasDependencies(SmartId id) {
    return hasDependencies(nodeOf(id));
  }

  @Override
  public void shareAggregate(SmartId one, SmartId other) {
    int first = nodeOf(one);
    int second = nodeOf(other);
    order.add(first, second);
    order.add(second, first);
  }

  @Override
  public void bringsAbout(SmartId id, String condition) {
    int entity = nodeOf(id);
    order.add(entity, nodes.intern(condition));
    set(entity, Flag.HAS_DEPENDENCIES);
  }

  @Override
  public void waitsFor(SmartId id, String condition) {
    int entity = nodeOf(id);
    int node = nodes.intern(condition);
    order.add(node, entity);
    awaited.add(entity, node);
    set(entity, Flag.HAS_DEPENDENCIES);
  }

  /**
   * For one preview: whether an earlier batch would have taken a blocker out of an entity's way.
   */
  BiPredicate<RowRef, RowRef> outOfTheWay() {
    Map<RowRef, Set<Integer>> conditions = new HashMap<>();
    return (row, blocker) -> {
      int other = nodes.indexOf(blocker.toString());
      if (other < 0 || !has(other, Flag.PASSED)) {
        return false;
      }
      Set<Integer> wanted =
          conditions.computeIfAbsent(
              row, absent -> awaited.targetsOf(nodeOf(row.id())).boxed().collect(toSet()));
      return order.targetsOf(other).anyMatch(wanted::contains);
    };
  }

  /**
   * Hands over the groups of nodes that must be undone together, each after those that it needs.
   */
  void forEachGroup(Consumer<List<Integer>> work) {
    ReferenceCycles.forEach(space, order, nodes.size(), work);
  }

  private int nodeOf(SmartId id) {
    return nodes.intern(id.toString());
  }

  private void set(int node, Flag flag) {
    flags.set(node, flags.get(node) | bitOf(flag));
  }

  private boolean has(int node, Flag flag) {
    return (flags.get(node) & bitOf(flag)) != 0;
  }

  @SuppressWarnings("EnumOrdinal") // the bits never leave this class
  private static long bitOf(Flag flag) {
    return 1L << flag.ordinal();
  }
}
