package dev.smartid.spring.internal.beans;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.InvalidInputException;
import dev.smartid.SmartId;
import dev.smartid.UndoConflict;
import dev.smartid.UndoConflictException;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.OnConflict;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.UndoReport;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.spring.internal.units.ManagedUnit;
import dev.smartid.spring.internal.units.PersistenceUnits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Undoes what a query selects in any of several persistence units. */
final class CrossUnitUndo {
  private CrossUnitUndo() {}

  static UndoReport preview(List<ManagedUnit> units, VersionQuery query, OnConflict onConflict) {
    return preview(withMatch(units, query), history -> history.previewUndo(query, onConflict));
  }

  /** Each unit has its own transaction, so all are checked before the first is changed. */
  static UndoReport undo(List<ManagedUnit> units, VersionQuery query, OnConflict onConflict) {
    List<ManagedUnit> matching = withMatch(units, query);
    if (matching.size() > 1
        && (onConflict == OnConflict.FAIL || onConflict == OnConflict.OVERWRITE)) {
      List<UndoConflict> conflicts =
          preview(matching, history -> history.previewUndo(query, onConflict)).conflicts();
      if (conflicts.stream()
          .anyMatch(conflict -> onConflict == OnConflict.FAIL || !conflict.overwritable())) {
        throw new UndoConflictException(conflicts);
      }
    }
    List<UndoReport> reports = new ArrayList<>();
    for (ManagedUnit unit : matching) {
      try {
        reports.add(unit.write(session -> session.history().undo(query, onConflict)));
      } catch (UndoConflictException meanwhile) {
        throw reports.isEmpty()
            ? meanwhile
            : new UndoConflictException(
                meanwhile.conflicts(), meanwhile.conflicts().size(), sum(reports).changed().size());
      }
    }
    return sum(reports);
  }

  private static UndoReport preview(List<ManagedUnit> units, Function<History, UndoReport> call) {
    return sum(
        units.stream().map(unit -> unit.read(session -> call.apply(session.history()))).toList());
  }

  /**
   * Of units that map the same entities, only the one that a call by id would go to counts. If none
   * has a match, it is one that accepts the query, or else one that refuses it.
   */
  private static List<ManagedUnit> withMatch(List<ManagedUnit> units, VersionQuery query) {
    if (units.size() == 1) {
      return units;
    }
    List<ManagedUnit> accepting = new ArrayList<>();
    List<ManagedUnit> matching = new ArrayList<>();
    for (List<ManagedUnit> alike :
        units.stream()
            .collect(groupingBy(ManagedUnit::types, LinkedHashMap::new, toList()))
            .values()) {
      ManagedUnit unit = PersistenceUnits.prefer(alike, ManagedUnit::isInTransaction).get(0);
      try {
        if (!unit.read(session -> session.history().find(query, Paging.oldest(1))).isEmpty()) {
          matching.add(unit);
        }
        accepting.add(unit);
      } catch (HistoryUnavailableException pruned) {
        matching.add(unit); // its undo reports that as a conflict
      } catch (InvalidInputException lacksClassOrField) {
        // It has no match.
      }
    }
    return matching.isEmpty()
        ? PersistenceUnits.prefer(units, accepting::contains).subList(0, 1)
        : matching;
  }

  private static UndoReport sum(List<UndoReport> reports) {
    Map<SmartId, List<String>> lost = new HashMap<>();
    reports.forEach(report -> lost.putAll(report.lost()));
    return new UndoReport(
        ids(reports, UndoReport::changed),
        ids(reports, UndoReport::removed),
        ids(reports, UndoReport::restored),
        reports.stream().flatMap(report -> report.conflicts().stream()).toList(),
        lost);
  }

  private static List<SmartId> ids(
      List<UndoReport> reports, Function<UndoReport, List<SmartId>> part) {
    return reports.stream().flatMap(report -> part.apply(report).stream()).sorted().toList();
  }
}
