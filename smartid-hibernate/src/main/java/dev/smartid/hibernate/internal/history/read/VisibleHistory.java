package dev.smartid.hibernate.internal.history.read;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.HistorySearch;
import dev.smartid.hibernate.internal.history.store.HistoryTable;
import dev.smartid.hibernate.internal.history.store.PartsReader;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.TransactionInfo;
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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;

/**
 * The history table as a session may see it, for one call. It is the only way from a call of the
 * application's to that table, and leaves out the entities that {@link VisibleRows} hides. Where a
 * key has been used again, each of its {@link ReusedKeys} is an entity of its own.
 */
public final class VisibleHistory {
  private final HistoryServices services;
  private final SmartModel model;
  private final SessionImplementor session;
  private final VisibleRows rows;
  private final ReusedKeys lives;
  private final PartsReader parts;
  private final Set<RowRef> withOneTenant = new HashSet<>();

  public VisibleHistory(HistoryServices services, SessionImplementor session) {
    this.services = services;
    this.model = services.model();
    this.session = session;
    this.parts = new PartsReader(services, session);
    this.rows = new VisibleRows(services, session);
    this.lives = new ReusedKeys(services, session, Lookup.BY_ID);
  }

  /** The session with which the rest of the same call reads. */
  SessionImplementor session() {
    return session;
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

  /** An entity at a time. */
  record At(RowRef row, Instant time) {}

  /** The same for many entities, each at its own time. */
  Map<At, StoredVersion> asOf(List<At> entities) {
    return readEach(entities, At::row, (table, at) -> table.selectAsOf(at.row.id(), at.time));
  }

  /** The oldest versions of many entities, with their large fields. */
  Map<RowRef, StoredVersion> oldest(List<RowRef> entities) {
    return readEach(entities, row -> row, (table, row) -> table.selectOldest(row.id()));
  }

  /** Reads at most one whole version for each of some items, in a few statements. */
  private <T> Map<T, StoredVersion> readEach(
      List<T> items, Function<T, RowRef> rowOf, BiFunction<HistoryTable, T, Sql> select) {
    if (items.isEmpty()) {
      return Map.of();
    }
    lives.checkAll(items.stream().map(rowOf).toList());
    requireOneTenant(items.stream().map(rowOf).toList());
    List<Sql> selects =
        items.stream()
            .map(item -> select.apply(table(rowOf.apply(item).type(), Optional.empty()), item))
            .toList();
    Map<Integer, StoredVersion> found = services.table(session).readEach(selects);
    found
        .entrySet()
        .removeIf(one -> lives.hides(rowOf.apply(items.get(one.getKey())), one.getValue()));
    Map<VersionKey, StoredVersion> whole = new HashMap<>();
    parts
        .whole(found.values().stream().distinct().toList())
        .forEach(one -> whole.put(VersionKey.of(one), one));
    Map<T, StoredVersion> versions = new HashMap<>();
    found.forEach(
        (index, one) ->
            Optional.ofNullable(whole.get(VersionKey.of(one)))
                .ifPresent(kept -> versions.put(items.get(index), kept)));
    return versions;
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

  /** Whether a transaction has a version that is no baseline. The caller must not show which. */
  public boolean hasOwnVersions(TransactionInfo transaction) {
    return table(null, Optional.empty()).search().hasOwnVersions(transaction);
  }

  /**
   * Waits for whoever is erasing or redacting some deleted entities, or inserting them again by an
   * undo.
   */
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

  /** The rows as they are now, for entities that have no version yet. */
  Map<RowRef, RowReader.Row> current(List<RowRef> entities) {
    Map<RowRef, RowReader.Row> found = new HashMap<>();
    lives.checkAll(entities);
    RowRef.keysByType(entities.stream().filter(row -> !lives.hidesLast(row)).distinct().toList())
        .forEach(
            (type, keys) -> {
              String tenant = Tenants.scope(session, type);
              for (List<Object> chunk : Sql.chunks(keys)) {
                services.readerOf(type).read(session, chunk, RowLock.NONE).stream()
                    .filter(now -> tenant == null || tenant.equals(now.tenant()))
                    .forEach(now -> found.put(now.ref(), now));
              }
            });
    return found;
  }

  /** Checks entities together that the call is about to read one by one. */
  void checkAll(Collection<RowRef> entities) {
    lives.checkAll(entities);
  }

  /** One page of the versions that pass a filter, by time. They lack their large fields. */
  List<StoredVersion> matching(VersionFilter filter, Paging paging) {
    return restrictionsOn(filter)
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
   * See {@link HistorySearch#count}. Empty if some may be hidden, as SQL cannot leave those out.
   */
  Optional<List<HistorySearch.Count>> count(VersionFilter filter, List<Instant> bounds) {
    return restrictionsOn(filter)
        .readIfNone(
            Lookup.QUERY, condition -> table(null, condition).search().count(filter, bounds));
  }

  private Restrictions restrictionsOn(VersionFilter filter) {
    List<SmartType> named =
        model.types().stream().filter(type -> filter.types().contains(type.name())).toList();
    return named.isEmpty() ? rows.restrictionsOnAll() : rows.restrictionsOn(named);
  }

  /** A time that no version is later than. It may be a hidden one's, so it must not be shown. */
  Instant newestTime() {
    return services
        .table(session, (String) null)
        .search()
        .matching(new VersionFilter(model.database()).withoutState(), Paging.newest(1))
        .stream()
        .map(stored -> stored.transaction().at())
        .findAny()
        .orElse(Instant.EPOCH);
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
    Predicate<StoredVersion> beginsLife =
        stored -> VersionStep.beginsLife(stored, previousOf.apply(stored));
    // Only the last version of an earlier life can be hidden while its successor is not.
    Set<StoredVersion> hidden =
        new ReusedKeys(services, session, lookup)
            .hiddenAmong(
                versions.stream()
                    .filter(beginsLife)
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
              previous == null && stored.number() > 1 && !beginsLife.test(stored),
              beginsLife.test(stored)));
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
    requireOneTenant(List.of(row));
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

  /**
   * Each tenant numbers its versions of an id from 1, so for the root tenant they have no order.
   */
  private void requireOneTenant(List<RowRef> entities) {
    List<SmartId> unchecked =
        entities.stream()
            .filter(row -> Tenants.scope(session, row.type()) == null && withOneTenant.add(row))
            .map(RowRef::id)
            .toList();
    for (SmartId id :
        services.table(session, (String) null).search().withSeveralTenants(unchecked)) {
      RowRef row = model.rowOf(id).orElseThrow();
      if (!lives.hidesAll(row)) {
        withOneTenant.clear();
        throw new SmartIdException(
            "%s has belonged to several tenants, and has a separate history with each. Read it in a session of one of them, or use History.find or History.open."
                .formatted(id));
      }
    }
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
