package dev.smartid.hibernate.internal.retention;

import dev.smartid.SmartId;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.read.VisibleRows;
import dev.smartid.hibernate.internal.history.store.ErasureTable;
import dev.smartid.hibernate.internal.history.store.HistoryMaintenance;
import dev.smartid.hibernate.internal.history.store.LargeObjects;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.write.Journal;
import dev.smartid.hibernate.internal.idempotency.FirstCalls;
import dev.smartid.hibernate.internal.model.ComposedIdPart;
import dev.smartid.hibernate.internal.model.IdRange;
import dev.smartid.hibernate.internal.model.LinkEnds;
import dev.smartid.hibernate.internal.model.Lookup;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.support.Json;
import dev.smartid.hibernate.internal.trash.TrashTable;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** A persistence unit with smart entities, as maintenance sees it. */
public final class MaintainedUnit {
  private final SmartModel model;
  private final HistoryServices services;
  private final FirstCalls firstCalls;
  private final RetentionRules rules;
  private final Clock clock;
  private final ReferenceGuard guard;

  public MaintainedUnit(
      SmartModel model,
      HistoryServices services,
      FirstCalls firstCalls,
      RetentionRules rules,
      Clock clock) {
    this.firstCalls = firstCalls;
    this.model = model;
    this.services = services;
    this.rules = rules;
    this.clock = clock;
    this.guard = new ReferenceGuard(model, services, rules);
  }

  SmartModel model() {
    return model;
  }

  HistoryServices history() {
    return services;
  }

  public ReferenceGuard guard() {
    return guard;
  }

  SessionFactoryImplementor factory() {
    return model.factory();
  }

  LargeObjects largeObjects() {
    return services.largeObjects();
  }

  FirstCalls firstCalls() {
    return firstCalls.using(this::lastTexts);
  }

  private List<String> lastTexts(
      SharedSessionContractImplementor session, List<SmartId> ids, String field) {
    List<String> texts = new ArrayList<>();
    for (StoredVersion last : services.table(session, (String) null).latest(ids).values()) {
      if (Json.read(last.json()).get(field) instanceof String text && !text.isEmpty()) {
        texts.add(text);
      }
    }
    return texts;
  }

  public RetentionRules rules() {
    return rules;
  }

  RetentionRule ruleOf(SmartType type) {
    return rules.of(type);
  }

  /** An id as this unit writes it, where the key has several spellings. */
  SmartId spelling(SmartId id) {
    return model.rowOf(id).map(RowRef::id).orElse(id);
  }

  boolean isTagLink(SmartId id) {
    SmartType tagLinks = model.tagLinkType();
    return tagLinks != null && tagLinks.name().equals(id.type());
  }

  /** Begins an act of a call's actor, for the record and the listeners. */
  ErasureTable.Act act(
      MaintenanceSessions sessions, SmartEvent.Kind kind, MaintenanceOptions options) {
    return erasures(sessions).act(kind, options.actor(), options.reason());
  }

  Instant now() {
    return clock.instant();
  }

  HistoryMaintenance history(MaintenanceSessions sessions) {
    return new HistoryMaintenance(services, sessions.of(factory()));
  }

  TrashTable trash(MaintenanceSessions sessions) {
    return new TrashTable(model, sessions.of(factory()));
  }

  VisibleRows visibleRows(MaintenanceSessions sessions) {
    return new VisibleRows(services, sessions.of(factory()));
  }

  /** Those of some items whose entities a query would show. The job notes if there are others. */
  <T> List<T> visible(MaintenanceSessions sessions, List<T> items, Function<T, SmartId> idOf) {
    Set<SmartId> hidden =
        visibleRows(sessions).hiddenIds(items.stream().map(idOf).toList(), Lookup.QUERY);
    if (!hidden.isEmpty()) {
      sessions.job().noteHidden();
    }
    return items.stream().filter(item -> !hidden.contains(idOf.apply(item))).toList();
  }

  ErasureTable erasures(MaintenanceSessions sessions) {
    return new ErasureTable(services, sessions.of(factory()));
  }

  /**
   * Those of the rows that exist under exactly their key. They are locked in the order of their
   * ids.
   */
  Map<RowRef, RowState> read(MaintenanceSessions sessions, Collection<RowRef> rows, RowLock lock) {
    Map<RowRef, RowState> states = new LinkedHashMap<>();
    Map<SmartId, RowRef> byId = new TreeMap<>();
    rows.forEach(row -> byId.put(row.id(), row));
    RowState.read(sessions.of(factory()), model.database(), byId.values(), lock)
        .forEach(state -> states.put(state.row(), state));
    states.keySet().retainAll(new HashSet<>(rows));
    if (lock == RowLock.EXCLUSIVE) {
      requireLockable(
          sessions, byId.values().stream().filter(row -> !states.containsKey(row)).toList());
    }
    return states;
  }

  /**
   * The same, for work that must not miss a really deleted row which an undo is inserting again. It
   * waits for such an undo, and holds off further ones.
   */
  Map<RowRef, RowState> readOrLockDeleted(
      MaintenanceSessions sessions, Collection<RowRef> rows, RowLock lock) {
    Map<RowRef, RowState> states = read(sessions, rows, lock);
    List<RowRef> gone = rows.stream().filter(row -> !states.containsKey(row)).toList();
    if (lock != RowLock.NONE && !gone.isEmpty()) {
      history(sessions).lockDeletes(gone.stream().map(RowRef::id).sorted().toList());
      states.putAll(read(sessions, gone, lock));
    }
    return states;
  }

  /** A policy that allows a select and no update makes a row look missing to a locking select. */
  private void requireLockable(MaintenanceSessions sessions, List<RowRef> missing) {
    if (visibleRows(sessions)
        .restrictionsOn(RowRef.keysByType(missing).keySet())
        .includeRowSecurity()) {
      for (RowRef row : read(sessions, missing, RowLock.NONE).keySet()) {
        // It may only just have been inserted.
        if (RowState.read(sessions.of(factory()), model.database(), row, RowLock.EXCLUSIVE)
            .isEmpty()) {
          throw SkippedWrites.failure("lock the row of " + row);
        }
      }
    }
  }

  /**
   * Runs SQL that changes rows, and versions them. A trashed one keeps the time and actor of its
   * delete.
   */
  void amend(MaintenanceSessions sessions, Collection<RowRef> rows, Runnable change) {
    Map<RowRef, RowState> before = read(sessions, rows, RowLock.EXCLUSIVE);
    Journal journal = services.journal(sessions.of(factory()));
    journal.changingWhole(before.keySet());
    HistoryMaintenance history = history(sessions);
    List<SmartId> trashed =
        before.values().stream()
            .filter(RowState::isTrashed)
            .map(state -> state.row().id())
            .toList();
    Map<SmartId, Long> last = new HashMap<>();
    history.spans(trashed).forEach(span -> last.put(span.id(), span.last()));
    change.run();
    journal.write();
    history.spans(trashed).stream()
        .filter(span -> span.last() > last.getOrDefault(span.id(), 1L))
        .forEach(span -> history.dateAsPredecessor(span.id(), span.last()));
  }

  /** The links, live or trashed, that have one of some rows at an end. */
  List<RowState> links(MaintenanceSessions sessions, ComposedIdPart end, Collection<RowRef> rows) {
    return LinkEnds.at(model, sessions.of(factory()), end, rows, RowLock.NONE);
  }

  /** The links from some entities that have versions. A real delete leaves nothing else of one. */
  List<RowRef> versionedLinks(MaintenanceSessions sessions, Collection<RowRef> sources) {
    List<IdRange> ranges = new ArrayList<>();
    for (SmartType link : model.linkTypes()) {
      sources.stream()
          .filter(source -> link.declaration().takes(ComposedIdPart.PARENT, source.type().name()))
          .forEach(source -> ranges.add(IdRange.ofLinks(link.name(), source.id())));
    }
    Set<RowRef> parents = new HashSet<>(sources);
    return history(sessions).idsIn(ranges).stream()
        .flatMap(id -> model.rowOf(id).stream())
        .filter(link -> model.parentOf(link).filter(parents::contains).isPresent())
        .toList();
  }

  /** Those of some entities that have versions. */
  List<RowRef> versioned(MaintenanceSessions sessions, Collection<RowRef> rows) {
    Set<SmartId> ids = new HashSet<>();
    history(sessions)
        .spans(rows.stream().map(RowRef::id).toList())
        .forEach(span -> ids.add(span.id()));
    return rows.stream().filter(row -> ids.contains(row.id())).toList();
  }
}
