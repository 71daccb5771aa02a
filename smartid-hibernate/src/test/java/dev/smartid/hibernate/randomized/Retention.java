package dev.smartid.hibernate.randomized;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.ReferencedException;
import dev.smartid.SmartId;
import dev.smartid.hibernate.EraseReport;
import dev.smartid.hibernate.Hold;
import dev.smartid.hibernate.PurgeReport;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.testing.ManualClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Runs maintenance both on the database and on the model, and compares the reports. The rules are
 * those of {@link Entities}, in whole days.
 */
final class Retention {
  private static final Map<String, Integer> VERSIONS =
      Map.of("project", 2, "person", 1, "label", 3);
  private static final Map<String, Integer> OLD_AFTER = Map.of("project", 1, "task", 2);
  private static final Map<String, Integer> DUE_AFTER =
      Map.of("project", 1, "task", 1, "stage", 1, "person", 1, "label", 2);

  private final SmartMaintenance maintenance;
  private final ManualClock clock;
  private final Model model;
  private final Set<SmartId> erased = new HashSet<>();

  Retention(SmartMaintenance maintenance, ManualClock clock, Model model) {
    this.maintenance = maintenance;
    this.clock = clock;
    this.model = model;
  }

  Set<SmartId> erased() {
    return erased;
  }

  void nextDay() {
    clock.advance(Duration.ofDays(1));
    model.nextDay();
  }

  void nightly() {
    nextDay();
    prune();
    purge();
  }

  void prune() {
    long removed = 0;
    for (Row row :
        model.rows(
            row -> VERSIONS.containsKey(row.id.type()) || OLD_AFTER.containsKey(row.id.type()))) {
      List<Model.Version> versions = model.versions(row.id);
      int beyondCount = versions.size() - VERSIONS.getOrDefault(row.id.type(), 1);
      long old =
          versions.stream()
              .filter(
                  version ->
                      model.today() - version.day() >= OLD_AFTER.getOrDefault(row.id.type(), 0))
              .count();
      int count = (int) Math.max(0, Math.min(beyondCount, old - 1));
      model.dropOldest(row.id, count);
      removed += count;
    }
    assertThat(maintenance.prune().removed()).as("versions pruned").isEqualTo(removed);
  }

  /**
   * Starts from all that is due, and gives up one delete after another until nothing that stays
   * refers to the rest.
   */
  void purge() {
    List<List<Row>> leaving =
        new ArrayList<>(
            model.rows(row -> !row.isLive()).stream()
                .collect(groupingBy(row -> row.deletion))
                .values());
    leaving.removeIf(delete -> !delete.stream().allMatch(row -> isDue(row, delete)));
    Set<SmartId> candidates = idsIn(leaving);
    Set<SmartId> due = idsIn(leaving);
    boolean shrunk = true;
    while (shrunk) {
      Set<SmartId> ids = idsIn(leaving);
      List<Row> staying = model.rows(row -> !ids.contains(row.id));
      shrunk =
          leaving.removeIf(
              delete ->
                  delete.stream()
                      .anyMatch(
                          row ->
                              staying.stream()
                                  .anyMatch(other -> holds(other, row.id, candidates))));
    }
    Set<SmartId> purged = idsIn(leaving);
    due.removeAll(purged);

    PurgeReport report = maintenance.purge();
    assertThat(report.purged()).as("purged").containsExactlyElementsOf(purged);
    assertThat(report.versions())
        .as("versions purged")
        .isEqualTo(purged.stream().mapToInt(id -> model.versions(id).size()).sum());
    assertThat(report.held().keySet()).as("held").containsAll(due);
    for (SmartId id : due) {
      assertThat(report.held().get(id))
          .as("what holds %s", id)
          .isNotEmpty()
          .allMatch(
              hold ->
                  !purged.contains(hold.holder())
                      && (hold.kind() == Hold.Kind.SAME_DELETE
                          ? model.row(id).deletion.equals(model.row(hold.holder()).deletion)
                          : holds(model.row(hold.holder()), id, candidates)));
    }
    model.delete(purged);
    model.forget(purged);
  }

  /** No step can take a trashed stage or label out of a project, so the erase does. */
  void erase(SmartId id) {
    Row erasing = model.row(id);
    List<SmartId> ids =
        model.rows(row -> row.id.equals(id) || row.id.equals(id.child("note"))).stream()
            .map(row -> row.id)
            .toList();
    List<SmartId> holders =
        model
            .rows(
                row ->
                    !ids.contains(row.id)
                        && row.refersTo(id)
                        && !((erasing.is("stage") || erasing.is("label")) && !erasing.isLive()))
            .stream()
            .map(row -> row.id)
            .toList();

    if (!holders.isEmpty()) {
      assertThatThrownBy(() -> maintenance.erase(id)).isInstanceOf(ReferencedException.class);
    }
    EraseReport report = (holders.isEmpty() ? maintenance : maintenance.dryRun()).erase(id);
    assertThat(report.holds())
        .extracting(Hold::holder)
        .as("holders")
        .containsExactlyInAnyOrderElementsOf(holders);
    assertThat(report.erased()).as("erased").isEqualTo(holders.isEmpty() ? ids : List.of());
    erased.addAll(report.erased());
    model.delete(report.erased());
  }

  /** A note has no rule, and follows what it was deleted with. */
  private boolean isDue(Row row, List<Row> delete) {
    return row.is("note")
        ? delete.stream().anyMatch(other -> other.id.equals(row.holder))
        : model.today() - model.last(row.id).day() >= DUE_AFTER.get(row.id.type());
  }

  /** A project that is not due holds a trashed stage only by the versions that show it. */
  private boolean holds(Row holder, SmartId target, Set<SmartId> due) {
    if (holder.stages.contains(target) && !due.contains(holder.id)) {
      return model.versions(holder.id).stream()
          .anyMatch(
              version ->
                  version.state().stages.contains(target)
                      && version.transaction() < model.last(target).transaction());
    }
    return holder.refersTo(target)
        || model.versions(holder.id).stream()
            .anyMatch(version -> version.state().references().contains(target));
  }

  private static Set<SmartId> idsIn(List<List<Row>> deletes) {
    return deletes.stream()
        .flatMap(List::stream)
        .map(row -> row.id)
        .collect(Collectors.toCollection(TreeSet::new));
  }
}
