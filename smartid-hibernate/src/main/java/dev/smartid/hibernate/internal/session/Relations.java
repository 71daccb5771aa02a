package dev.smartid.hibernate.internal.session;

import dev.smartid.AlreadyExistsException;
import dev.smartid.InvalidSmartIdException;
import dev.smartid.SmartId;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.Trash;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.history.read.VisibleRows;
import dev.smartid.hibernate.internal.idempotency.IdClaims;
import dev.smartid.hibernate.internal.ids.IdRules;
import dev.smartid.hibernate.internal.ids.NewRows;
import dev.smartid.hibernate.internal.model.ComposedIdPart;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import dev.smartid.hibernate.internal.model.Lookup;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.transactions.WritePaths;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.hibernate.Hibernate;
import org.hibernate.engine.spi.SessionImplementor;

/** Creates and finds the children and links of one session's entities. */
final class Relations {
  private final SessionImplementor session;
  private final SmartModel model;
  private final IdRules ids;
  private final VisibleRows visible;
  private final Trash trash;
  private final IdClaims claims;

  Relations(
      SmartRuntime runtime,
      SessionImplementor session,
      VisibleRows visible,
      Trash trash,
      IdClaims claims) {
    this.claims = claims;
    this.session = session;
    this.model = runtime.model();
    this.ids = runtime.ids();
    this.visible = visible;
    this.trash = trash;
  }

  /** Persists a child or link under its composed id, or in the place of a trashed one. */
  <T> T create(RowRef row, T entity) {
    SmartType type = row.type();
    Object assigned = type.persister().getIdentifier(entity, session);
    if (assigned != null && !assigned.equals(row.key())) {
      throw new InvalidSmartIdException(
          "This %s already has the id %s, and cannot become %s. Pass a new instance."
              .formatted(type, assigned, row));
    }
    // Nothing can be stored under an entity that is not stored itself.
    boolean stored = NewRows.loadEnds(model, session, row, visible::hidesFromFind);
    Object existing =
        !stored
            ? row.instanceIn(session)
            : type.isLink()
                ? claims.findOrClaimWithLiveEnds(row)
                : claims.unlessHidden(row, row.load(session));
    if (existing != null && !InstanceMarks.isTrashed(model, session, existing)) {
      if (Hibernate.unproxy(existing) == Hibernate.unproxy(entity)) {
        return entity;
      }
      throw exists(row);
    }
    if (existing != null && !isTrashedOnceLocked(row)) {
      throw exists(row);
    }
    type.persister()
        .setIdentifier(entity, ids.composedId(session, type, entity, row.id()), session);
    if (existing != null) {
      return trash.replace(entity);
    }
    session.persist(entity);
    return entity;
  }

  /** A racer may have replaced the row since the session read it. */
  private boolean isTrashedOnceLocked(RowRef row) {
    WritePaths.beforeWrite(session, "Replacing", row);
    session.flush();
    return RowState.isTrashed(session, model.database(), row, RowLock.EXCLUSIVE);
  }

  private static AlreadyExistsException exists(RowRef row) {
    return new AlreadyExistsException(
        row.id(), "%s already exists. Change that entity, or remove it first.".formatted(row));
  }

  /** The live links of a class that have an entity at one end, by the ids at their other ends. */
  <T> List<T> links(ComposedIdPart end, SmartId entity, Class<T> linkClass, Paging paging) {
    SmartType type = model.requireType(linkClass);
    SmartId stored = ids.endId(type, end, entity);
    LinkQuery<T> query = new LinkQuery<>(model, session, linkClass, end, stored);
    return visible
        .restrictionsOn(List.of(type))
        .readIfNone(Lookup.QUERY, condition -> query.links(condition, paging))
        .orElseGet(() -> visibleLinks(type, query, stored, paging));
  }

  /** Reads ids first, so that the session loads only the links of the page. */
  private <T> List<T> visibleLinks(
      SmartType type, LinkQuery<T> query, SmartId entity, Paging paging) {
    Optional<RowRef> named = model.rowOf(entity).filter(row -> !visible.hidesFromFind(row));
    if (named.isEmpty()) {
      return List.of();
    }
    return query.load(
        visible.page(
            query::ids,
            type::row,
            paging,
            links -> visible.hiddenAmong(links, Lookup.QUERY, Set.of(named.get()))));
  }
}
