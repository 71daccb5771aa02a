package dev.smartid.spring.internal.beans;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.Change;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.spring.internal.units.PersistenceUnits;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The {@link History} bean. A search covers every persistence unit that may have a match. */
final class RoutingHistory implements History {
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
    String type = requireNonNull(query, "query must not be null").type();
    return CrossUnitReads.byTime(
        PersistenceUnits.prefer(
            units.withSmartEntities(), unit -> type == null || unit.types().containsKey(type)),
        paging,
        (session, page) -> session.history().find(query, page),
        EntityVersion::at);
  }

  @Override
  public <T> Optional<T> at(Class<T> type, SmartId id, long number) {
    return units.ownerOf(type, id).read(session -> session.history().at(type, id, number));
  }

  @Override
  public <T> Optional<T> asOf(Class<T> type, SmartId id, Instant time) {
    return units.ownerOf(type, id).read(session -> session.history().asOf(type, id, time));
  }

  @Override
  public List<Change> diff(SmartId id, long from, long to) {
    return units.ownerOf(id).read(session -> session.history().diff(id, from, to));
  }

  @Override
  public <T> T revert(Class<T> type, SmartId id, long number) {
    return units.ownerOf(type, id).write(session -> session.history().revert(type, id, number));
  }
}
