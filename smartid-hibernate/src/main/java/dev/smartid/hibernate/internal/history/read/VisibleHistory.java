package dev.smartid.hibernate.internal.history.read;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.smartid.SmartId;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.HistoryTable;
import dev.smartid.hibernate.internal.history.store.PartsReader;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.VersionCursor;
import dev.smartid.hibernate.internal.history.store.VersionFilter;
import dev.smartid.hibernate.internal.history.store.VersionKey;
import dev.smartid.hibernate.internal.model.Lookup;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.model.Tenants;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * The history table as a session may see it, for one call. It is the only way from a call of the
 * application's to that table, and leaves out the entities that {@link VisibleRows} hides. Where a
 * key has been used again, each of its {@link ReusedKeys} is an entity of its own.
 */
public final class VisibleHistory {
  private final HistoryServices services;
  private final SmartModel model;
  private final SharedSessionContractImplementor session;
  private final VisibleRows rows;
  private final ReusedKeys lives;
  private final PartsReader parts;

  public VisibleHistory(HistoryServices services, SharedSessionContractImplementor session) {
    this.services = services;
    this.model = services.model();
    this.session = session;
    this.parts = new PartsReader(services, session);
    this.rows = new VisibleRows(services, session);
    this.lives = new ReusedKeys(services, session, Lookup.BY_ID);
  }

  /** Takes any id, as a type that is no longer mapped keeps its history. */
  List<StoredVersion> versions(SmartId id, Paging paging) {
    return parts.whole(
        model
            .rowOf(id)
            .map(row -> versions(row, paging))
            .orElseGet(
                () ->
                    rows.restrictionsOnAll()
                        .readIfNone(
                            Lookup.BY_ID, condition -> table(null, condition).versions(id, paging))
                        .orElse(List.of())));
  }

  /** The versions that follow one in the order of their numbers. They lack their large fields. */
  List<StoredVersion> following(RowRef row, @Nullable StoredVersion last, Paging paging) {
    return read(
        row,
        table -> table.search().of(row.id(), last, paging),
        table -> visibleAfter(table, row, last, paging));
  }

  private List<StoredVersion> versions(RowRef row, Paging paging) {
    return read(
        row,
        table -> table.versions(row.id(), paging),
        table -> visibleAfter(table, row, null, paging));
  }

  private List<StoredVersion> visibleAfter(
      HistoryTable table, RowRef row, @Nullable StoredVersion last, Paging paging) {
    return rows.page(
        (after, block) -> table.search().of(row.id(), after == null ? last : after, block),
        stored -> stored,
        paging,
        lives::hiddenAmong);
  }

  Optional<StoredVersion> version(RowRef row, long number) {
    return readOne(row, table -> table.version(row.id(), number)).flatMap(parts::whole);
  }

  Optional<StoredVersion> asOf(RowRef row, Instant time) {
    return readOne(row, table -> table.asOf(row.id(), time)).flatMap(parts::whole);
  }

  /**
   * The oldest version that is kept under an id, unless it is hidden. It lacks its large fields.
   */
  Optional<StoredVersion> oldest(RowRef row) {
    return readOne(row, table -> oldestIn(table, row));
  }

  /**
   * The versions of each entity from a given number on that a search would show, in any order. They
   * lack their large fields.
   */
  public List<StoredVersion> fromNumber(Map<SmartId, Long> numbers, RowLock lock) {
    List<StoredVersion> found = table(null, Optional.empty()).fromNumber(numbers, lock);
    Set<StoredVersion> hidden = new ReusedKeys(services, session, Lookup.QUERY).hiddenAmong(found);
    return hidden.isEmpty()
        ? found
        : found.stream().filter(stored -> !hidden.contains(stored)).toList();
  }

  /** Waits for whoever is erasing some deleted entities, or inserting them again by an undo. */
  public void lockDeleted(List<SmartId> ids) {
    table(null, Optional.empty()).lockDeletes(ids);
  }

  /** Whether an id was that of a hidden entity at a time, as far as its versions tell. */
  boolean hidesAt(RowRef row, Instant time) {
    if (!lives.hidesAny(row)) {
      return false;
    }
    HistoryTable table = table(row.type(), Optional.empty());
    return lives.hidesAll(row)
        || table
            .asOf(row.id(), time)
            .or(() -> oldestIn(table, row))
            .filter(stored -> lives.hides(row, stored))
            .isPresent();
  }

  /** Whether a version begins a visible life, and the one before it ends a hidden life. */
  boolean followsHidden(RowRef row, long number) {
    return lives.hidesAny(row)
        && version(row, number).isPresent()
        && table(row.type(), Optional.empty())
            .version(row.id(), number - 1)
            .filter(stored -> lives.hides(row, stored))
            .isPresent();
  }

  private static Optional<StoredVersion> oldestIn(HistoryTable table, RowRef row) {
    return table.versions(row.id(), Paging.oldest(1)).stream().findAny();
  }

  /** The row as it is now, for an entity that has no version yet. */
  Optional<RowReader.Row> current(RowRef row) {
    if (lives.hidesLast(row)) {
      return Optional.empty();
    }
    String tenant = Tenants.scope(session, row.type());
    return services.readerOf(row.type()).read(session, List.of(row.key()), RowLock.NONE).stream()
        .filter(now -> tenant == null || tenant.equals(now.tenant()))
        .findFirst();
  }

  /** Checks entities together that the call is about to read one by one. */
  void checkAll(Collection<RowRef> entities) {
    lives.checkAll(entities);
  }

  /**
   * The visible entities with a version, not later than a time, that contains one of some texts.
   */
  List<RowRef> mentioning(SmartType type, List<String> fragments, Instant time) {
    return visible(
        type,
        table(type, Optional.empty())
            .search()
            .mentioning(type, fragments, time, services.parts(session)));
  }

  /** The visible entities whose state at a time has been pruned. */
  List<RowRef> prunedAt(SmartType type, Instant time) {
    return visible(type, table(type, Optional.empty()).search().prunedAt(type, time));
  }

  private List<RowRef> visible(SmartType type, Set<SmartId> ids) {
    List<RowRef> found = ids.stream().flatMap(id -> type.rowSpelledBy(id).stream()).toList();
    checkAll(found);
    return found.stream().filter(row -> !lives.hidesAll(row)).toList();
  }

  /** One page of the versions that pass a filter, by time. They lack their large fields. */
  List<StoredVersion> matching(VersionFilter filter, Paging paging) {
    List<SmartType> named =
        model.types().stream().filter(type -> filter.types().contains(type.name())).toList();
    return (named.isEmpty() ? rows.restrictionsOnAll() : rows.restrictionsOn(named))
        .readIfNone(
            Lookup.QUERY, condition -> table(null, condition).search().matching(filter, paging))
        .orElseGet(
            () ->
                rows.page(
                    (after, block) ->
                        table(null, Optional.empty())
                            .search()
                            .matching(
                                after == null
                                    ? filter
                                    : filter.following(
                                        VersionCursor.of(after), block.newestFirst()),
                                block),
                    stored -> stored,
                    paging,
                    new ReusedKeys(services, session, Lookup.QUERY)::hiddenAmong));
  }

  /**
   * Hands over each entity of the session's tenant with a version that passes a filter. It may be a
   * hidden one, so the caller must not show its id.
   */
  void entitiesWith(VersionFilter filter, Consumer<SmartId> work) {
    table(null, Optional.empty()).search().forEachEntity(filter, work);
  }

  /** Pairs visible versions with those before them, which lack their large fields. */
  List<VersionStep> withPredecessors(List<StoredVersion> versions, Lookup lookup) {
    Map<VersionKey, StoredVersion> known = new HashMap<>();
    versions.forEach(stored -> known.put(VersionKey.of(stored), stored));
    List<VersionKey> missing =
        known.keySet().stream()
            .map(VersionKey::previous)
            .filter(key -> key.number() > 0 && !known.containsKey(key))
            .toList();
    missing.stream()
        .collect(
            groupingBy(
                VersionKey::tenant,
                Collectors.mapping(key -> Map.entry(key.id(), key.number()), toList())))
        .forEach(
            (tenant, numbers) ->
                services
                    .table(session, tenant)
                    .byNumbers(numbers, RowLock.NONE)
                    .forEach(stored -> known.put(VersionKey.of(stored), stored)));
    Function<StoredVersion, Optional<StoredVersion>> previousOf =
        stored -> Optional.ofNullable(known.get(VersionKey.of(stored).previous()));
    // Only the last version of an earlier life can be hidden while its successor is not.
    Set<StoredVersion> hidden =
        new ReusedKeys(services, session, lookup)
            .hiddenAmong(
                versions.stream()
                    .filter(VersionStep::beginsLife)
                    .flatMap(stored -> previousOf.apply(stored).stream())
                    .toList());
    List<VersionStep> steps = new ArrayList<>();
    for (StoredVersion stored : versions) {
      StoredVersion previous =
          previousOf.apply(stored).filter(found -> !hidden.contains(found)).orElse(null);
      steps.add(
          new VersionStep(
              stored,
              previous,
              previous == null && stored.number() > 1 && !VersionStep.beginsLife(stored)));
    }
    return steps;
  }

  private Optional<StoredVersion> readOne(
      RowRef row, Function<HistoryTable, Optional<StoredVersion>> query) {
    return read(
            row,
            table -> query.apply(table).stream().toList(),
            table ->
                query.apply(table).filter(stored -> !lives.hides(row, stored)).stream().toList())
        .stream()
        .findAny();
  }

  /**
   * Reads versions under one id.
   *
   * @param whole the query for an id of which nothing is hidden
   * @param partial the query for one with both hidden and visible lives
   */
  private List<StoredVersion> read(
      RowRef row,
      Function<HistoryTable, List<StoredVersion>> whole,
      Function<HistoryTable, List<StoredVersion>> partial) {
    if (!lives.isChecked(row)) {
      Optional<List<StoredVersion>> found =
          rows.restrictionsOn(List.of(row.type()))
              .readIfNone(Lookup.BY_ID, condition -> whole.apply(table(row.type(), condition)));
      if (found.isPresent()) {
        lives.showWhole(row);
        return found.get();
      }
    }
    return lives.hidesAll(row)
        ? List.of()
        : (lives.hidesAny(row) ? partial : whole).apply(table(row.type(), Optional.empty()));
  }

  /** The versions of the session's tenant, of one type or of all, if a condition holds. */
  private HistoryTable table(@Nullable SmartType type, Optional<String> condition) {
    String name = services.tableName();
    String tenant = type == null ? null : Tenants.scope(session, type);
    return new HistoryTable(
        condition.map(sql -> "(select * from " + name + " where " + sql + ")").orElse(name),
        model.database(),
        session,
        tenant == null ? Tenants.scopes(session) : List.of(tenant));
  }
}
