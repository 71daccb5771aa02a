package dev.smartid.hibernate.internal.history;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.smartid.SmartId;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.hibernate.internal.model.Lookup;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.model.Tenants;
import dev.smartid.hibernate.internal.sql.RowLock;
import dev.smartid.hibernate.internal.support.Pages;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * The history table as a session may see it, for one call. It is the only way from a call of the
 * application's to that table, and leaves out the entities that {@link VisibleRows} hides.
 */
public final class VisibleHistory {
  private final Versions versions;
  private final SmartModel model;
  private final SharedSessionContractImplementor session;
  private final VisibleRows rows;

  /** For each entity that the call has asked for by id, whether it is visible. */
  private final Map<RowRef, Boolean> checked = new HashMap<>();

  /** A query across entities, which continues after a version if it is given one. */
  private interface Search {
    List<StoredVersion> run(
        Optional<String> condition, @Nullable StoredVersion after, Paging paging);
  }

  public VisibleHistory(Versions versions, SharedSessionContractImplementor session) {
    this.versions = versions;
    this.model = versions.model();
    this.session = session;
    this.rows = new VisibleRows(versions, session);
  }

  /** Takes any id, as a type that is no longer mapped keeps its history. */
  List<StoredVersion> versions(SmartId id, Paging paging) {
    return model
        .rowOf(id)
        .map(row -> versions(row, paging))
        .orElseGet(
            () ->
                rows.restrictionsOnAll()
                    .readIfNone(
                        Lookup.BY_ID, condition -> table(null, condition).versions(id, paging))
                    .orElse(List.of()));
  }

  List<StoredVersion> versions(RowRef row, Paging paging) {
    return read(row, table -> table.versions(row.id(), paging));
  }

  Optional<StoredVersion> version(RowRef row, long number) {
    return read(row, table -> table.version(row.id(), number).stream().toList()).stream().findAny();
  }

  Optional<StoredVersion> asOf(RowRef row, Instant time) {
    return read(row, table -> table.asOf(row.id(), time).stream().toList()).stream().findAny();
  }

  /** The row as it is now, for an entity that has no version yet. */
  Optional<RowReader.Row> current(RowRef row) {
    checkAll(List.of(row));
    if (!requireNonNull(checked.get(row))) {
      return Optional.empty();
    }
    String tenant = Tenants.scope(session, row.type());
    return versions.readerOf(row.type()).read(session, List.of(row.key()), RowLock.NONE).stream()
        .filter(now -> tenant == null || tenant.equals(now.tenant()))
        .findFirst();
  }

  /** Checks entities together that the call is about to read one by one. */
  void checkAll(Collection<RowRef> entities) {
    List<RowRef> unchecked = entities.stream().filter(row -> !checked.containsKey(row)).toList();
    Set<RowRef> hidden = rows.hiddenAmong(unchecked, Lookup.BY_ID);
    unchecked.forEach(row -> checked.put(row, !hidden.contains(row)));
  }

  /**
   * The visible entities with a version, not later than a time, that contains one of some texts.
   */
  List<RowRef> mentioning(SmartType type, List<String> fragments, Instant time) {
    return visible(type, table(type, Optional.empty()).search().mentioning(type, fragments, time));
  }

  /** The visible entities whose state at a time has been pruned. */
  List<RowRef> prunedAt(SmartType type, Instant time) {
    return visible(type, table(type, Optional.empty()).search().prunedAt(type, time));
  }

  private List<RowRef> visible(SmartType type, Set<SmartId> ids) {
    List<RowRef> found = ids.stream().flatMap(id -> type.rowSpelledBy(id).stream()).toList();
    checkAll(found);
    return found.stream().filter(row -> requireNonNull(checked.get(row))).toList();
  }

  List<StoredVersion> matching(VersionQuery query, Paging paging) {
    List<SmartType> named =
        model.types().stream().filter(type -> type.name().equals(query.type())).toList();
    return page(
        named.isEmpty() ? rows.restrictionsOnAll() : rows.restrictionsOn(named),
        (condition, after, page) -> table(null, condition).search().matching(query, after, page),
        paging);
  }

  /**
   * The last versions of a type's trashed entities, by time.
   *
   * @param classNames the classes to list, or none for all
   */
  public List<StoredVersion> trashed(SmartType type, List<String> classNames, Paging paging) {
    return page(
        rows.restrictionsOn(List.of(type)),
        (condition, after, page) ->
            table(type, condition).search().trashed(type, classNames, after, page),
        paging);
  }

  /** The same for every type, without the entities that another's delete took along. */
  public List<StoredVersion> removed(Paging paging) {
    Comparator<StoredVersion> byTime =
        Comparator.comparing((StoredVersion stored) -> stored.version().at())
            .thenComparing(StoredVersion::id);
    return page(
        rows.restrictionsOn(model.types()),
        (condition, after, page) ->
            Pages.of(
                model.types().stream()
                    .flatMap(
                        type ->
                            table(type, condition)
                                .search()
                                .removed(type, after, page.fromStart())
                                .stream()),
                byTime,
                page),
        paging);
  }

  /** For each of these deletes, the entities that are still in the trash with it. */
  public Map<Long, List<SmartId>> stillTakenBy(Set<Long> marks) {
    Function<Optional<String>, List<Map.Entry<Long, SmartId>>> query =
        condition -> table(null, condition).search().stillTakenBy(marks);
    List<Map.Entry<Long, SmartId>> taken =
        marks.isEmpty()
            ? List.of()
            : rows.restrictionsOnAll()
                .readIfNone(Lookup.QUERY, query)
                .orElseGet(
                    () -> {
                      List<Map.Entry<Long, SmartId>> all = query.apply(Optional.empty());
                      Set<SmartId> hidden =
                          rows.hiddenIds(
                              all.stream().map(Map.Entry::getValue).toList(), Lookup.QUERY);
                      return all.stream().filter(one -> !hidden.contains(one.getValue())).toList();
                    });
    return taken.stream()
        .collect(
            groupingBy(
                Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
  }

  private List<StoredVersion> read(RowRef row, Function<HistoryTable, List<StoredVersion>> query) {
    if (!checked.containsKey(row)) {
      Optional<List<StoredVersion>> found =
          rows.restrictionsOn(List.of(row.type()))
              .readIfNone(Lookup.BY_ID, condition -> query.apply(table(row.type(), condition)));
      if (found.isPresent()) {
        checked.put(row, true);
        return found.get();
      }
      checkAll(List.of(row));
    }
    return requireNonNull(checked.get(row))
        ? query.apply(table(row.type(), Optional.empty()))
        : List.of();
  }

  private List<StoredVersion> page(Restrictions restrictions, Search search, Paging paging) {
    return restrictions
        .readIfNone(Lookup.QUERY, condition -> search.run(condition, null, paging))
        .orElseGet(
            () ->
                rows.page(
                    (after, block) -> search.run(Optional.empty(), after, block),
                    StoredVersion::id,
                    paging));
  }

  /** The versions of the session's tenant, of one type or of all, if a condition holds. */
  private HistoryTable table(@Nullable SmartType type, Optional<String> condition) {
    String name = versions.tableName();
    String tenant = type == null ? null : Tenants.scope(session, type);
    return new HistoryTable(
        condition.map(sql -> "(select * from " + name + " where " + sql + ")").orElse(name),
        model.flavor(),
        session,
        tenant == null ? Tenants.scopes(session) : List.of(tenant));
  }
}
