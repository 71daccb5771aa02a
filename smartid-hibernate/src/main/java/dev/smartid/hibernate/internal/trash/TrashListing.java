package dev.smartid.hibernate.internal.trash;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartId;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.history.read.VisibleRows;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.Instances;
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
import org.hibernate.engine.spi.SessionImplementor;

/** Lists the entities in the trash that a session may see, for one call. */
public final class TrashListing {
  private final TrashServices trash;
  private final SmartModel model;
  private final SessionImplementor session;

  /** For the trash's records. The entities are the session's own. */
  private final SessionImplementor reader;

  private final VisibleRows visible;
  private final Set<String> exceptedTypes;

  TrashListing(TrashServices trash, SessionImplementor session) {
    this(trash, session, Set.of());
  }

  /** Has no entries for some types, nor for the composed children and links of their entities. */
  public TrashListing(TrashServices trash, SessionImplementor session, Set<String> exceptedTypes) {
    this.exceptedTypes = exceptedTypes;
    this.trash = trash;
    this.model = trash.model();
    this.session = session;
    this.reader = trash.history().catchUp(session);
    this.visible = new VisibleRows(trash.history(), reader);
  }

  /** The trashed entities of a class and its subclasses. */
  public <T> List<TrashEntry<T>> of(Class<T> entityClass, Paging paging) {
    SmartType type = model.requireType(entityClass);
    List<String> classNames =
        trash
            .history()
            .namesOf(model.factory().getMappingMetamodel().getEntityDescriptor(entityClass));
    List<TrashRecord> page =
        page(
            List.of(
                new TrashTable.Group(type, classNames, false),
                new TrashTable.Group(type, classNames, true)),
            paging);
    return entries(entityClass, page);
  }

  /** The entities of every type that were removed directly, and not by a cascade. */
  public List<TrashEntry<Object>> roots(Paging paging) {
    List<TrashRecord> page =
        page(
            model.types().stream()
                .filter(type -> !exceptedTypes.contains(type.name()))
                .map(type -> new TrashTable.Group(type, List.of(), false))
                .toList(),
            paging);
    return entries(Object.class, page);
  }

  private List<TrashRecord> page(List<TrashTable.Group> groups, Paging paging) {
    if (groups.isEmpty()) {
      return List.of();
    }
    List<SmartType> types = groups.stream().map(TrashTable.Group::type).distinct().toList();
    if (reader != session
        || (!exceptedTypes.isEmpty() && types.stream().anyMatch(SmartType::isComposed))) {
      return checkingEach(groups, paging);
    }
    return visible
        .restrictionsOn(types)
        .readIfNone(Lookup.QUERY, condition -> table(condition).page(groups, null, paging))
        .orElseGet(() -> checkingEach(groups, paging));
  }

  private List<TrashRecord> checkingEach(List<TrashTable.Group> groups, Paging paging) {
    return visible.page(
        (after, block) -> table(Optional.empty()).page(groups, after, block),
        TrashRecord::id,
        paging,
        ids -> {
          Set<SmartId> hidden = new HashSet<>(visible.hiddenIds(ids, Lookup.QUERY));
          for (String type : exceptedTypes) {
            ids.stream()
                .filter(id -> id.toString().contains("@" + type + "@"))
                .forEach(hidden::add);
          }
          if (reader != session) {
            hidden.addAll(trashedSinceSnapshot(ids));
          }
          return hidden;
        });
  }

  /** Their records are newer than the session's snapshot, and would leave a page short. */
  private Set<SmartId> trashedSinceSnapshot(Collection<SmartId> ids) {
    Set<SmartId> newer = new HashSet<>(ids);
    List<RowRef> rows = ids.stream().flatMap(id -> model.rowOf(id).stream()).toList();
    RowState.read(session, model.database(), rows, RowLock.NONE).stream()
        .filter(RowState::isTrashed)
        .forEach(state -> newer.remove(state.row().id()));
    return newer;
  }

  private <T> List<TrashEntry<T>> entries(Class<T> entityClass, List<TrashRecord> page) {
    Map<SmartId, T> entities = new HashMap<>();
    new Resolver(trash, session)
        .load(rowsOf(page))
        .forEach(
            (row, entity) ->
                Instances.as(entityClass, entity).ifPresent(own -> entities.put(row.id(), own)));
    dropLive(entities);
    Map<Long, List<SmartId>> taken =
        takenBy(page.stream().filter(TrashRecord::isRoot).map(TrashRecord::mark).collect(toSet()))
            .stream()
            .collect(groupingBy(TrashRecord::mark, mapping(TrashRecord::id, toList())));
    Set<SmartId> hiddenRoots =
        visible.hiddenIds(
            page.stream().filter(one -> !one.isRoot()).map(TrashRecord::root).toList(),
            Lookup.QUERY);
    List<TrashEntry<T>> entries = new ArrayList<>();
    for (TrashRecord one : page) {
      SmartId id = one.id();
      T entity = entities.get(id);
      if (entity != null) { // native SQL may have deleted the row
        List<SmartId> sameDelete = one.isRoot() ? taken.get(one.mark()) : null;
        entries.add(
            new TrashEntry<>(
                id,
                entity,
                one.at(),
                one.actor(),
                one.reason(),
                hiddenRoots.contains(one.root()) ? id : one.root(),
                sameDelete == null
                    ? List.of()
                    : sameDelete.stream().filter(other -> !other.equals(id)).toList()));
      }
    }
    return List.copyOf(entries);
  }

  /**
   * Leaves out the entities that native SQL has restored. An instance that looks live may only have
   * been loaded before its delete, so its row decides.
   */
  private void dropLive(Map<SmartId, ?> entities) {
    List<RowRef> inDoubt =
        entities.values().stream()
            .filter(entity -> !InstanceMarks.isKnownTrashed(entity))
            .map(model::rowOf)
            .toList();
    RowState.read(session, model.database(), inDoubt, RowLock.NONE).stream()
        .filter(state -> !state.isTrashed())
        .forEach(state -> entities.remove(state.row().id()));
  }

  /** The visible entities that some deletes took. */
  private List<TrashRecord> takenBy(Set<Long> marks) {
    if (marks.isEmpty()) {
      return List.of();
    }
    return visible
        .restrictionsOnAll()
        .readIfNone(Lookup.QUERY, condition -> table(condition).takenBy(marks, RowLock.NONE))
        .orElseGet(
            () -> {
              List<TrashRecord> all = table(Optional.empty()).takenBy(marks, RowLock.NONE);
              Set<SmartId> hidden =
                  visible.hiddenIds(all.stream().map(TrashRecord::id).toList(), Lookup.QUERY);
              return all.stream().filter(one -> !hidden.contains(one.id())).toList();
            });
  }

  private List<RowRef> rowsOf(List<TrashRecord> records) {
    return records.stream().flatMap(one -> model.rowOf(one.id()).stream()).toList();
  }

  private TrashTable table(Optional<String> condition) {
    return new TrashTable(model, reader, condition.orElse(null));
  }
}
