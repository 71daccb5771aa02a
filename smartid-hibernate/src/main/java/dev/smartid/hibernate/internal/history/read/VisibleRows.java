package dev.smartid.hibernate.internal.history.read;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartId;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.RowSecurity;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.model.EnabledFilters;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.FilterCondition;
import dev.smartid.hibernate.internal.model.Lookup;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hibernate.Hibernate;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Decides which entities are hidden from a session, by its tenant, its enabled filters or row-level
 * security. Every call that takes or returns an id asks here.
 *
 * <ul>
 *   <li>The filters of its own class are applied to the current row, trashed or not.
 *   <li>A child or a link is also hidden if its parent or target is.
 *   <li>If the row has been deleted, they are applied to its last version. If that is not possible,
 *       and under row-level security, it is hidden.
 * </ul>
 *
 * <p>If nothing restricts a type, none of its ids is hidden, whether it has a row or not. No method
 * flushes, loads an entity or caches a result.
 */
public final class VisibleRows {
  /** How many items of a listing are read and checked at once, at most. */
  private static final int BLOCK = 500;

  private final HistoryServices history;
  private final SmartModel model;
  private final SharedSessionContractImplementor session;

  /** Reads the items of a sorted list that follow a given item, or else the first items. */
  public interface Listing<T> {
    List<T> read(@Nullable T after, Paging paging);
  }

  public VisibleRows(HistoryServices history, SharedSessionContractImplementor session) {
    this.history = history;
    this.model = history.model();
    this.session = session;
  }

  /** The restrictions that can hide entities of some types. */
  public Restrictions restrictionsOn(Collection<SmartType> types) {
    return new Restrictions(history, session, types, false);
  }

  /**
   * The restrictions that can hide any entity with a history, even one whose type is no longer
   * mapped.
   */
  public Restrictions restrictionsOnAll() {
    return new Restrictions(history, session, model.types(), true);
  }

  public boolean hides(RowRef row, Lookup lookup) {
    return !hiddenAmong(List.of(row), lookup).isEmpty();
  }

  /**
   * Whether an error message may name a row: it exists, and the session's queries would show it.
   */
  public boolean mayName(RowRef row) {
    return RowState.read(session, model.database(), row, RowLock.CURRENT).isPresent()
        && !hides(row, Lookup.QUERY);
  }

  public Set<RowRef> hiddenAmong(Collection<RowRef> rows, Lookup lookup) {
    Set<RowRef> hidden = new HashSet<>(hiddenAmong(rows, lookup, Set.of()));
    hidden.addAll(
        leftByHiddenLives(rows.stream().filter(row -> !hidden.contains(row)).toList(), lookup));
    return hidden;
  }

  /**
   * The trashed children and links among some rows that belonged to a hidden entity, whose key
   * another has taken.
   */
  public Set<RowRef> leftByHiddenLives(Collection<RowRef> rows, Lookup lookup) {
    List<RowRef> composed = rows.stream().filter(row -> row.type().isComposed()).toList();
    ReusedKeys lives = new ReusedKeys(history, session, lookup);
    lives.checkAll(composed);
    return composed.stream().filter(lives::hidesEnds).collect(toSet());
  }

  /**
   * The hidden ones among some rows, given parents or targets that are already known to be visible.
   */
  public Set<RowRef> hiddenAmong(Collection<RowRef> rows, Lookup lookup, Set<RowRef> visible) {
    return withEnds(rows, visible, all -> hiddenThemselves(all, lookup, RowLock.NONE));
  }

  /**
   * The hidden ones among some ids. An id that this persistence unit does not map is hidden by any
   * restriction.
   */
  public Set<SmartId> hiddenIds(Collection<SmartId> ids, Lookup lookup) {
    Map<SmartId, Optional<RowRef>> rows = new HashMap<>();
    ids.forEach(id -> rows.computeIfAbsent(id, model::rowOf));
    Set<RowRef> hidden =
        hiddenAmong(rows.values().stream().flatMap(Optional::stream).toList(), lookup);
    boolean unmapped = rows.containsValue(Optional.empty()) && restrictionsOnAll().exist(lookup);
    rows.values().removeIf(row -> !row.map(hidden::contains).orElse(unmapped));
    return rows.keySet();
  }

  /**
   * The hidden rows, for calls that work on managed entities. Like {@code EntityManager.find}, this
   * treats an entity that the session has loaded or persisted as visible. The exception is a
   * subclass that was loaded through its root class, as Hibernate has not applied its filters.
   */
  public Set<RowRef> hiddenFromFind(Collection<RowRef> rows) {
    return withEnds(
        rows,
        Set.of(),
        all -> {
          Set<RowRef> hidden = new HashSet<>();
          Map<Boolean, List<RowRef>> byLoaded =
              all.stream().collect(Collectors.partitioningBy(this::isLoaded));
          hidden.addAll(
              hiddenThemselves(requireNonNull(byLoaded.get(false)), Lookup.BY_ID, RowLock.NONE));
          EnabledFilters filters = new EnabledFilters(model, session, Lookup.BY_ID);
          RowRef.keysByType(requireNonNull(byLoaded.get(true)))
              .forEach(
                  (type, keys) ->
                      hidden.addAll(hiddenBySubclass(filters, type, keys, RowLock.NONE)));
          return hidden;
        });
  }

  public boolean hidesFromFind(RowRef row) {
    return !hiddenFromFind(List.of(row)).isEmpty();
  }

  /** Whether a row that Hibernate did not load exists, and is hidden by an enabled filter. */
  public boolean hasFilteredRow(RowRef row) {
    return restrictionsOn(List.of(row.type())).includeFilter(Lookup.BY_ID)
        && RowState.read(session, model.database(), row, RowLock.NONE).isPresent();
  }

  /** The members that an enabled filter on a collection leaves out of it. */
  Set<RowRef> hiddenIn(PluralAttributeMapping collection, Collection<RowRef> members) {
    EnabledFilters filters = new EnabledFilters(model, session, Lookup.QUERY);
    Set<RowRef> hidden = new HashSet<>();
    if (!members.isEmpty() && !filters.names().isEmpty()) {
      FilterCondition condition = filters.on(collection);
      if (!condition.isEmpty()) {
        RowRef.keysByType(members)
            .forEach(
                (type, keys) -> {
                  Map<RowRef, Boolean> passes = condition.test(keys, RowLock.NONE);
                  hidden.addAll(failing(passes));
                  hidden.addAll(
                      new LastVersions(history, session)
                          .failing(type, missingFrom(passes, type, keys), entity -> condition));
                });
      }
    }
    return hidden;
  }

  /**
   * A test of whether a deleted entity of a type is hidden, given its last version if that is kept.
   * It ignores parents and targets.
   */
  BiPredicate<RowRef, Optional<StoredVersion>> hidesEnded(SmartType type, Lookup lookup) {
    if (!underRowSecurity(Set.of(type)).isEmpty()) {
      return (row, last) -> true;
    }
    EnabledFilters filters = new EnabledFilters(model, session, lookup);
    if (filters.namesOn(type).isEmpty()) {
      return (row, last) -> false;
    }
    LastVersions stored = new LastVersions(history, session);
    Map<EntityPersister, FilterCondition> known = new HashMap<>();
    return (row, last) ->
        last.isEmpty()
            || !stored.passes(
                row, last.get(), entity -> known.computeIfAbsent(entity, filters::on));
  }

  /** Locks a row and returns its state, unless it is missing or hidden from a look-up by id. */
  public Optional<RowState> lock(RowRef row) {
    return RowState.read(session, model.database(), row, RowLock.EXCLUSIVE)
        .filter(
            state ->
                withEnds(
                        List.of(row),
                        Set.of(),
                        all -> hiddenThemselves(all, Lookup.BY_ID, RowLock.CURRENT))
                    .isEmpty());
  }

  /** One page of a list, without the items whose entities a query would hide. */
  public <T> List<T> page(Listing<T> listing, Function<T, SmartId> idOf, Paging paging) {
    return page(listing, idOf, paging, ids -> hiddenIds(ids, Lookup.QUERY));
  }

  /** One page of a list, without the items that a given check of this class hides. */
  public <T, K> List<T> page(
      Listing<T> listing,
      Function<T, K> keyOf,
      Paging paging,
      Function<List<K>, Set<K>> hiddenAmong) {
    List<T> page = new ArrayList<>();
    long skipped = 0;
    T last = null;
    for (int size = Math.min(BLOCK, paging.fromStart().limit());
        ;
        size = Math.min(BLOCK, 4 * size)) {
      List<T> block = listing.read(last, new Paging(paging.newestFirst(), 0, size));
      Set<K> hidden = hiddenAmong.apply(block.stream().map(keyOf).toList());
      for (T item : block) {
        if (!hidden.contains(keyOf.apply(item))
            && skipped++ >= paging.offset()
            && page.size() < paging.limit()) {
          page.add(item);
        }
      }
      if (block.size() < size || page.size() == paging.limit()) {
        return page;
      }
      last = block.get(size - 1);
    }
  }

  private boolean isLoaded(RowRef row) {
    Object instance = row.instanceIn(session);
    return instance != null && Hibernate.isInitialized(instance);
  }

  /**
   * Runs a check on some rows and on their parents and targets. Returns the rows that are hidden.
   */
  private Set<RowRef> withEnds(
      Collection<RowRef> rows, Set<RowRef> visible, Function<Set<RowRef>, Set<RowRef>> check) {
    Set<RowRef> hidden =
        check.apply(rows.stream().flatMap(row -> withEnds(row, visible)).collect(toSet()));
    return hidden.isEmpty()
        ? hidden
        : rows.stream()
            .filter(row -> withEnds(row, visible).anyMatch(hidden::contains))
            .collect(toSet());
  }

  private Stream<RowRef> withEnds(RowRef row, Set<RowRef> visible) {
    return visible.contains(row)
        ? Stream.empty()
        : Stream.concat(
            Stream.of(row),
            row.type().declaration().ends().stream()
                .flatMap(end -> model.endOf(row, end).stream())
                .flatMap(end -> withEnds(end, visible)));
  }

  private Set<RowRef> hiddenThemselves(Collection<RowRef> rows, Lookup lookup, RowLock lock) {
    Map<SmartType, List<Object>> keysByType = RowRef.keysByType(rows);
    Set<EntityPersister> secured = underRowSecurity(keysByType.keySet());
    EnabledFilters filters = new EnabledFilters(model, session, lookup);
    LastVersions last = new LastVersions(history, session);
    Set<RowRef> hidden = new HashSet<>();
    keysByType.forEach(
        (type, keys) -> {
          List<EntityPersister> securedClasses =
              secured.stream().filter(entity -> model.requireType(entity).equals(type)).toList();
          if (securedClasses.isEmpty() && filters.namesOn(type).isEmpty()) {
            return;
          }
          Map<RowRef, Boolean> passes = filters.on(type.persister()).test(keys, lock);
          hidden.addAll(failing(passes));
          hidden.addAll(hiddenBySubclass(filters, type, keys, lock));
          List<RowRef> missing = missingFrom(passes, type, keys);
          hidden.addAll(
              securedClasses.isEmpty() ? last.failing(type, missing, filters::on) : missing);
          for (EntityPersister secure : securedClasses) {
            if (secure.getSuperMappingType() != null) {
              // The table of a subclass does not show such a row, so only a version can tell its
              // class.
              hidden.addAll(
                  last.ofClass(
                      secure, missingFrom(filters.on(secure).test(keys, lock), type, keys)));
            }
          }
        });
    return hidden;
  }

  private static List<RowRef> hiddenBySubclass(
      EnabledFilters filters, SmartType type, List<Object> keys, RowLock lock) {
    return filters.filteredSubclassesOf(type).stream()
        .flatMap(subclass -> failing(filters.on(subclass).test(keys, lock)).stream())
        .toList();
  }

  /** The classes that add a table to which row-level security applies. */
  private Set<EntityPersister> underRowSecurity(Set<SmartType> types) {
    Map<String, EntityPersister> byCondition = new TreeMap<>();
    RowSecurity security = model.database().rowSecurity();
    types.stream()
        .flatMap(type -> EntityTables.classesOf(type.persister()).stream())
        .forEach(
            entity ->
                security
                    .appliesTo(EntityTables.ownTable(entity))
                    .ifPresent(condition -> byCondition.putIfAbsent(condition, entity)));
    byCondition.keySet().retainAll(security.holding(session, byCondition.keySet()));
    return Set.copyOf(byCondition.values());
  }

  private static List<RowRef> failing(Map<RowRef, Boolean> passes) {
    return passes.entrySet().stream()
        .filter(row -> !row.getValue())
        .map(Map.Entry::getKey)
        .toList();
  }

  private static List<RowRef> missingFrom(
      Map<RowRef, Boolean> found, SmartType type, List<Object> keys) {
    return keys.stream().map(type::row).filter(row -> !found.containsKey(row)).toList();
  }
}
