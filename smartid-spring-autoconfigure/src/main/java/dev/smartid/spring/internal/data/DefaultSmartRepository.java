package dev.smartid.spring.internal.data;

import dev.smartid.InvalidSmartIdException;
import dev.smartid.SmartId;
import dev.smartid.UnknownIdException;
import dev.smartid.hibernate.Change;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.FieldChange;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.OnConflict;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.SmartUnit;
import dev.smartid.hibernate.Trash;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.hibernate.UndoReport;
import dev.smartid.hibernate.VersionDetails;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.spring.SmartRepository;
import dev.smartid.spring.internal.beans.RoutingSmartSession;
import dev.smartid.spring.internal.units.PersistenceUnits;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.Slice;
import org.springframework.data.domain.SliceImpl;
import org.springframework.data.repository.core.RepositoryMethodContext;
import org.springframework.data.repository.core.support.RepositoryMetadataAccess;

/** One instance serves every repository; Spring Data tells it whose call this is. */
final class DefaultSmartRepository<T, K>
    implements SmartRepository<T, K>, RepositoryMetadataAccess {

  private final PersistenceUnits units;
  private final History history;
  private final Trash trash;

  DefaultSmartRepository(PersistenceUnits units) {
    this.units = units;
    SmartSession session = new RoutingSmartSession(units);
    this.history = session.history();
    this.trash = session.trash();
  }

  @Override
  public Slice<EntityVersion> findVersions(K id, Pageable page) {
    return slice(
        page, paging -> idOf(id).map(own -> history.versions(own, paging)).orElse(List.of()));
  }

  @Override
  public Slice<VersionDetails<T>> findVersionDetails(K id, Pageable page) {
    return slice(
        page,
        paging -> idOf(id).map(own -> history.details(type(), own, paging)).orElse(List.of()));
  }

  @Override
  public Slice<VersionDetails<T>> searchVersions(VersionQuery query, Pageable page) {
    return slice(page, paging -> history.details(type(), query, paging));
  }

  @Override
  public List<FieldChange> changes(K id, String path) {
    return idOf(id).map(own -> history.changes(own, path)).orElse(List.of());
  }

  @Override
  public Map<String, EntityVersion> blame(K id) {
    return idOf(id).map(history::blame).orElse(Map.of());
  }

  @Override
  public Optional<T> findVersion(K id, long number) {
    return idOf(id).flatMap(own -> history.at(type(), own, number));
  }

  @Override
  public Optional<T> findAsOf(K id, Instant time) {
    return idOf(id).flatMap(own -> history.asOf(type(), own, time));
  }

  @Override
  public List<Change> diff(K id, long from, long to) {
    return history.diff(requireId(id), from, to);
  }

  @Override
  public T revert(K id, long number) {
    return history.revert(type(), requireId(id), number);
  }

  @Override
  public T revertAll(K id, Instant time) {
    return history.revertAll(type(), requireId(id), time);
  }

  @Override
  public UndoReport undo(VersionQuery query) {
    return history.undo(query);
  }

  @Override
  public UndoReport undo(VersionQuery query, OnConflict onConflict) {
    return history.undo(query, onConflict);
  }

  @Override
  public UndoReport previewUndo(VersionQuery query) {
    return history.previewUndo(query);
  }

  @Override
  public UndoReport previewUndo(VersionQuery query, OnConflict onConflict) {
    return history.previewUndo(query, onConflict);
  }

  @Override
  public Slice<TrashEntry<T>> findTrashed(Pageable page) {
    return slice(page, paging -> trash.list(type(), paging));
  }

  @Override
  public boolean isTrashed(K id) {
    return idOf(id).filter(trash::contains).isPresent();
  }

  @Override
  public T restore(K id) {
    return trash.restore(type(), requireId(id));
  }

  @SuppressWarnings("unchecked")
  private Class<T> type() {
    return (Class<T>) RepositoryMethodContext.getContext().getMetadata().getDomainType();
  }

  private Optional<SmartId> idOf(K key) {
    return SmartUnit.of(units.ownerOf(type()).factory()).idOf(type(), key);
  }

  private SmartId requireId(K key) {
    return idOf(key)
        .orElseThrow(
            () -> {
              String message = "No %s has the id %s.".formatted(type().getSimpleName(), key);
              return key instanceof SmartId id
                  ? new UnknownIdException(id, message)
                  : new InvalidSmartIdException(message);
            });
  }

  /** Reads one item more than the page holds, to learn whether another follows. */
  private static <E> Slice<E> slice(Pageable page, Function<Paging, List<E>> read) {
    int size = page.isPaged() ? page.getPageSize() : Integer.MAX_VALUE;
    List<E> items =
        read.apply(
            new Paging(
                VersionOrder.isNewestFirst(page.getSort()),
                page.isPaged() ? page.getOffset() : 0,
                size == Integer.MAX_VALUE ? size : size + 1));
    return new SliceImpl<>(
        items.subList(0, Math.min(size, items.size())), page, items.size() > size);
  }
}
