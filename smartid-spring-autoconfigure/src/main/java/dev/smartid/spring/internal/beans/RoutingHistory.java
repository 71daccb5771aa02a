package dev.smartid.spring.internal.beans;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.Change;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.FieldChange;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.OnConflict;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.TransactionSummary;
import dev.smartid.hibernate.UndoReport;
import dev.smartid.hibernate.VersionDetails;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.spring.internal.units.ManagedUnit;
import dev.smartid.spring.internal.units.PersistenceUnits;
import jakarta.persistence.EntityManager;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The {@link History} bean. A search covers every persistence unit that may have a match. */
final class RoutingHistory implements History {
  private static final Paging STREAMED = Paging.oldest(100);

  private final PersistenceUnits units;

  RoutingHistory(PersistenceUnits units) {
    this.units = units;
  }

  @Override
  public List<EntityVersion> versions(SmartId id) {
    return units.ownerOf(id).read(session -> session.history().versions(id));
  }

  @Override
  public List<EntityVersion> versions(SmartId id, Paging paging) {
    return units.ownerOf(id).read(session -> session.history().versions(id, paging));
  }

  @Override
  public List<EntityVersion> find(VersionQuery query, Paging paging) {
    return CrossUnitReads.search(
        unitsFor(Object.class, query),
        paging,
        (history, page) -> history.find(query, page),
        EntityVersion::cursor);
  }

  /** Outside a transaction, each page is read in one of its own. */
  @Override
  public Stream<EntityVersion> stream(VersionQuery query) {
    List<ManagedUnit> searched = unitsFor(Object.class, query);
    if (searched.size() == 1 && searched.get(0).isInTransaction()) {
      return searched.get(0).read(session -> session.history().stream(query));
    }
    VersionQuery untilNow = untilNewest(searched, query);
    // A page that maintenance has just removed versions from is short, and yet not the last.
    return Stream.iterate(
            find(untilNow, STREAMED),
            page -> !page.isEmpty(),
            page -> find(untilNow.after(page.get(page.size() - 1).cursor()), STREAMED))
        .flatMap(List::stream);
  }

  /** Leaves out what is written from now on, or one who writes for each version would never end. */
  private static VersionQuery untilNewest(List<ManagedUnit> searched, VersionQuery query) {
    Instant end =
        searched.stream()
            .flatMap(
                unit ->
                    unit
                        .read(
                            session -> session.history().find(VersionQuery.all(), Paging.newest(1)))
                        .stream())
            .map(newest -> newest.at().plusNanos(1))
            .max(Comparator.naturalOrder())
            .orElse(Instant.EPOCH);
    Instant until = query.until();
    return query.between(
        Objects.requireNonNullElse(query.from(), Instant.MIN),
        (until != null && until.isBefore(end)) ? until : end);
  }

  @Override
  public <T> List<VersionDetails<T>> details(Class<T> type, VersionQuery query, Paging paging) {
    return CrossUnitReads.search(
        unitsFor(type, query),
        paging,
        (history, page) -> history.details(type, query, page),
        details -> details.version().cursor());
  }

  @Override
  public <T> List<VersionDetails<T>> details(Class<T> type, SmartId id, Paging paging) {
    return units.ownerOf(type, id).read(session -> session.history().details(type, id, paging));
  }

  @Override
  public List<TransactionSummary> transactions(VersionQuery query, Paging paging) {
    return CrossUnitReads.search(
        unitsFor(Object.class, query),
        paging,
        (history, page) -> history.transactions(query, page),
        TransactionSummary::change,
        JoinedTransaction::of);
  }

  @Override
  public List<FieldChange> changes(SmartId id, String path) {
    return changes(id, path, 0);
  }

  @Override
  public List<FieldChange> changes(SmartId id, String path, long afterVersion) {
    return units.ownerOf(id).read(session -> session.history().changes(id, path, afterVersion));
  }

  @Override
  public Map<String, EntityVersion> blame(SmartId id) {
    return blame(id, 0);
  }

  @Override
  public Map<String, EntityVersion> blame(SmartId id, long afterVersion) {
    return units.ownerOf(id).read(session -> session.history().blame(id, afterVersion));
  }

  @Override
  public <T> Optional<T> at(Class<T> type, SmartId id, long number) {
    return units.ownerOf(type, id).read(session -> session.history().at(type, id, number));
  }

  @Override
  public <T> Optional<T> asOf(Class<T> type, SmartId id, Instant time) {
    return units.ownerOf(type, id).read(session -> session.history().asOf(type, id, time));
  }

  /**
   * With several persistence units, it is the past of the one in a transaction, or of the first.
   */
  @Override
  public EntityManager open(Instant time) {
    return units.ownerOf().openPast(time);
  }

  @Override
  public List<Change> diff(SmartId id, long from, long to) {
    return units.ownerOf(id).read(session -> session.history().diff(id, from, to));
  }

  @Override
  public <T> T revert(Class<T> type, SmartId id, long number) {
    return units.ownerOf(type, id).write(session -> session.history().revert(type, id, number));
  }

  @Override
  public <T> T revertAll(Class<T> type, SmartId id, Instant time) {
    return units.ownerOf(type, id).write(session -> session.history().revertAll(type, id, time));
  }

  @Override
  public UndoReport undo(VersionQuery query, OnConflict onConflict) {
    return CrossUnitUndo.undo(unitsFor(Object.class, query), query, onConflict);
  }

  @Override
  public UndoReport previewUndo(VersionQuery query, OnConflict onConflict) {
    return CrossUnitUndo.preview(unitsFor(Object.class, query), query, onConflict);
  }

  /** The persistence units that may have a match. */
  private List<ManagedUnit> unitsFor(Class<?> type, VersionQuery query) {
    requireNonNull(type, "type must not be null");
    requireNonNull(query, "query must not be null");
    if (query.entity() != null || query.root() != null) {
      return List.of(units.ownerOf(query.entity(), query.root()));
    }
    return PersistenceUnits.prefer(
        units.withSmartEntities(),
        unit ->
            unit.types().entrySet().stream()
                .anyMatch(
                    own ->
                        own.getKey().equals(query.type())
                            || own.getValue().isAssignableFrom(type)
                            || own.getValue().isAssignableFrom(query.javaType())));
  }
}
