package dev.smartid.hibernate.internal.repair;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toList;

import dev.smartid.hibernate.internal.model.Tenants;
import dev.smartid.hibernate.internal.support.Batches;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.Predicate;

/**
 * Packs the entities of a repair into transactions. Each is for one tenant, as Hibernate lets a
 * session write the rows of no other.
 */
final class RepairBatches {
  private final RepairEntities entities;
  private final int batchSize;
  private final Consumer<Batch> work;

  /** By tenant, the entities that wait for their batch to fill up. */
  private final Map<String, Filling> filling = new LinkedHashMap<>();

  /**
   * The work of one transaction.
   *
   * @param steps the entities of each plan. Only a large aggregate has several.
   */
  record Batch(String tenant, List<List<Integer>> steps) {
    int size() {
      return steps.stream().mapToInt(List::size).sum();
    }
  }

  private final class Filling {
    final List<Integer> members = new ArrayList<>();
    long size;
    boolean hasDependencies;

    void add(int entity) {
      members.add(entity);
      size += entities.sizeOf(entity);
      hasDependencies |= entities.hasDependencies(entity);
    }

    boolean isFull() {
      return members.size() >= batchSize || size >= Batches.IN_MEMORY;
    }
  }

  private RepairBatches(RepairEntities entities, int batchSize, Consumer<Batch> work) {
    this.entities = entities;
    this.batchSize = batchSize;
    this.work = work;
  }

  /** Hands over all entities, whatever ties them together. */
  static void inAnyOrder(RepairEntities entities, int batchSize, Consumer<Batch> work) {
    RepairBatches batches = new RepairBatches(entities, batchSize, work);
    for (int entity = 0; entity < entities.count(); entity++) {
      batches.add(entities.tenantOf(entity), List.of(entity));
    }
    batches.finishAll(tenant -> true);
  }

  /** Hands over some entities, each aggregate in one batch, and each after those that it needs. */
  static void inOrder(
      RepairEntities entities, int batchSize, IntPredicate wanted, Consumer<Batch> work) {
    RepairBatches batches = new RepairBatches(entities, batchSize, work);
    entities.forEachGroup(group -> batches.addGroup(group.stream().filter(wanted::test).toList()));
    batches.finishAll(tenant -> true);
  }

  /**
   * Entities that tenants share go with the tenant's own. In a group that has several tenants, they
   * are there before the others, and are removed after them.
   */
  private void addGroup(List<Integer> group) {
    Map<String, List<Integer>> byTenant =
        group.stream().collect(groupingBy(entities::tenantOf, LinkedHashMap::new, toList()));
    List<Integer> shared = Objects.requireNonNullElse(byTenant.remove(Tenants.SHARED), List.of());
    if (byTenant.size() <= 1) {
      add(byTenant.keySet().stream().findAny().orElse(Tenants.SHARED), group);
    } else {
      add(Tenants.SHARED, shared.stream().filter(entity -> !entities.isRemoved(entity)).toList());
      byTenant.forEach(this::add);
      add(Tenants.SHARED, shared.stream().filter(entities::isRemoved).toList());
    }
  }

  private void add(String tenant, List<Integer> group) {
    if (group.isEmpty()) {
      return;
    }
    if (filling.size() > (filling.containsKey(tenant) ? 1 : 0)
        && group.stream().anyMatch(entities::hasDependencies)) {
      // Tenants wait for each other only through what they share, or through a unique value.
      finishAll(
          other -> !other.equals(tenant) && requireNonNull(filling.get(other)).hasDependencies);
    }
    Filling batch = filling.computeIfAbsent(tenant, absent -> new Filling());
    group.forEach(batch::add);
    if (batch.isFull()) {
      finish(tenant);
    }
  }

  private void finishAll(Predicate<String> tenants) {
    filling.keySet().stream().filter(tenants).toList().forEach(this::finish);
  }

  private void finish(String tenant) {
    Filling batch = requireNonNull(filling.remove(tenant));
    boolean oversized =
        batch.members.size() >= 2 * batchSize || batch.size >= 2 * Batches.IN_MEMORY;
    work.accept(new Batch(tenant, oversized ? stepsOf(batch.members) : List.of(batch.members)));
  }

  /** The members of a large aggregate that depend on nothing need not be in memory together. */
  private List<List<Integer>> stepsOf(List<Integer> members) {
    Map<Boolean, List<Integer>> tied =
        members.stream().collect(partitioningBy(entities::hasDependencies));
    // Counting each as a full share at least also limits their number.
    long share = Batches.IN_MEMORY / batchSize;
    List<List<Integer>> steps =
        new ArrayList<>(
            Batches.bySize(
                requireNonNull(tied.get(false)),
                entity -> Math.max(share, entities.sizeOf(entity)),
                Batches.IN_MEMORY));
    steps.add(requireNonNull(tied.get(true)));
    steps.removeIf(List::isEmpty);
    return steps;
  }
}
