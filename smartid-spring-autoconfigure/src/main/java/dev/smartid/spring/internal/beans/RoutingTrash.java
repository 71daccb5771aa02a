package dev.smartid.spring.internal.beans;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.Trash;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.spring.internal.units.ManagedUnit;
import dev.smartid.spring.internal.units.PersistenceUnits;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@link Trash} bean. {@code deletes} and {@code include} cover every persistence unit. */
final class RoutingTrash implements Trash {
  private final PersistenceUnits units;

  RoutingTrash(PersistenceUnits units) {
    this.units = units;
  }

  @Override
  public boolean contains(SmartId id) {
    return units.ownerOf(id).read(session -> session.trash().contains(id));
  }

  @Override
  public Object restore(SmartId id) {
    return units.ownerOf(id).write(session -> session.trash().restore(id));
  }

  @Override
  public <T> T restore(Class<T> type, SmartId id) {
    return units.ownerOf(type, id).write(session -> session.trash().restore(type, id));
  }

  @Override
  public <T> T replace(T entity) {
    return units.ownerOf(entity).write(session -> session.trash().replace(entity));
  }

  @Override
  public <T> List<TrashEntry<T>> list(Class<T> type) {
    return units.ownerOf(type).read(session -> session.trash().list(type));
  }

  @Override
  public <T> List<TrashEntry<T>> list(Class<T> type, Paging paging) {
    return units.ownerOf(type).read(session -> session.trash().list(type, paging));
  }

  @Override
  public List<TrashEntry<Object>> deletes(Paging paging) {
    return CrossUnitReads.byTime(
        units.withSmartEntities(),
        paging,
        (session, page) -> session.trash().deletes(page),
        TrashEntry::at);
  }

  @Override
  public <R extends @Nullable Object> R include(Supplier<R> work) {
    return includeIn(units.withSmartEntities(), requireNonNull(work, "work must not be null"));
  }

  private static <R extends @Nullable Object> R includeIn(
      List<ManagedUnit> units, Supplier<R> work) {
    if (units.isEmpty()) {
      return work.get();
    }
    List<ManagedUnit> others = units.subList(1, units.size());
    return units.get(0).write(session -> session.trash().include(() -> includeIn(others, work)));
  }
}
