package dev.smartid.hibernate.internal.retention;

import static java.util.stream.Collectors.toSet;

import dev.smartid.hibernate.internal.db.SecuredTables;
import dev.smartid.hibernate.internal.model.Lookup;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Makes hidden rows hold what they refer to, without being named. */
final class HiddenHolders {
  private final MaintenanceJob job;
  private final Map<List<Object>, Boolean> secured = new HashMap<>();

  HiddenHolders(MaintenanceJob job) {
    this.job = job;
  }

  /** Runs a search of one table, and marks the references whose holders a filter hides. */
  void mark(
      MaintenanceSessions sessions,
      ReferencingTable site,
      Consumer<ReferringRow> found,
      Consumer<Consumer<ReferringRow>> search) {
    if (!sessions.of(site.factory()).getLoadQueryInfluencers().hasEnabledFilters()) {
      search.accept(found);
    } else if (site.type() == null) {
      // Only smart entities can be checked, so a plain one is named by its table alone.
      search.accept(reference -> found.accept(reference.with(ReferringRow.Sight.UNCHECKED)));
    } else {
      List<ReferringRow> all = new ArrayList<>();
      search.accept(all::add);
      marked(sessions, job.storeOf(site.type()), all).forEach(found);
    }
  }

  static List<ReferringRow> marked(
      MaintenanceSessions sessions, MaintainedUnit store, List<ReferringRow> references) {
    Set<RowRef> hidden =
        store
            .visibleRows(sessions)
            .hiddenAmong(
                references.stream()
                    .flatMap(reference -> Stream.ofNullable(reference.holder()))
                    .collect(toSet()),
                Lookup.QUERY);
    return references.stream()
        .map(
            reference ->
                hidden.contains(reference.holder())
                    ? reference.with(ReferringRow.Sight.HIDDEN)
                    : reference)
        .toList();
  }

  /**
   * No search finds the rows that row-level security hides. So such a table holds all that it can
   * refer to, unless a foreign key would refuse the delete.
   */
  void assume(
      MaintenanceSessions sessions,
      Map<ReferencePath, Predicate<SmartType>> unprotected,
      ReferenceTargets targets,
      Consumer<ReferringRow> found) {
    unprotected.forEach(
        (pointer, canReferTo) -> {
          List<RowRef> held =
              targets.rows().stream().filter(row -> canReferTo.test(row.type())).toList();
          if (!held.isEmpty() && isSecured(sessions, pointer.site())) {
            held.forEach(
                row ->
                    found.accept(new ReferringRow(row, null, pointer, ReferringRow.Sight.UNKNOWN)));
          }
        });
  }

  boolean isSecured(MaintenanceSessions sessions, ReferencingTable site) {
    return secured.computeIfAbsent(
        List.of(site.factory(), site.table()),
        unknown -> SecuredTables.includes(sessions.of(site.factory()), site.table()));
  }
}
