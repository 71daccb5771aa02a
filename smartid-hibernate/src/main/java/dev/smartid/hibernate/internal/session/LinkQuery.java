package dev.smartid.hibernate.internal.session;

import dev.smartid.SmartId;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.internal.db.RowSecurity;
import dev.smartid.hibernate.internal.model.ComposedIdPart;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.Instances;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartPersister;
import dev.smartid.hibernate.internal.support.Pages;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.query.SelectionQuery;
import org.jspecify.annotations.Nullable;

/** Queries the live links of a class that have an entity at one end, by the ids at their other. */
record LinkQuery<T>(
    SmartModel model,
    SessionImplementor session,
    Class<T> linkClass,
    ComposedIdPart end,
    SmartId entity) {

  /** One page, if a condition in SQL holds. */
  List<T> links(Optional<String> condition, Paging paging) {
    String where = condition.map(RowSecurity::inHql).map(" and "::concat).orElse("");
    return Pages.of(select("l", where, paging, Object.class), paging).stream()
        .map(link -> Instances.as(linkClass, link).orElseThrow())
        .toList();
  }

  /** The ids of one page, which is counted from a link if there is one. */
  List<SmartId> ids(@Nullable SmartId after, Paging paging) {
    if (after == null) {
      return Pages.of(select("id(l)", "", paging, SmartId.class), paging);
    }
    String where = " and " + column(end.other()) + (paging.newestFirst() ? " <" : " >") + " :after";
    SmartId.Link ends = after.asLink();
    SmartId other = end == ComposedIdPart.PARENT ? ends.target() : ends.source();
    return Pages.of(
        select("id(l)", where, paging, SmartId.class)
            .setParameter("after", end.other().columnValue(other)),
        paging);
  }

  List<T> load(List<SmartId> ids) {
    return session.byMultipleIds(linkClass).multiLoad(ids).stream()
        .filter(Objects::nonNull)
        .toList();
  }

  private <R> SelectionQuery<R> select(String what, String where, Paging paging, Class<R> result) {
    EntityPersister root = model.requireType(linkClass).persister();
    boolean subclass = linkClass != root.getMappedClass();
    SelectionQuery<R> query =
        session.createSelectionQuery(
            "select %s from %s l where %s = :entity%s%s order by %s %s"
                .formatted(
                    what,
                    ((SmartPersister) root).jpaName(),
                    column(end),
                    subclass ? " and type(l) in :classes" : "",
                    where,
                    column(end.other()),
                    paging.newestFirst() ? "desc" : "asc"),
            result);
    query.setParameter("entity", end.columnValue(entity));
    if (subclass) {
      query.setParameterList(
          "classes",
          EntityTables.classesOf(
                  model.factory().getMappingMetamodel().getEntityDescriptor(linkClass))
              .stream()
              .map(EntityPersister::getMappedClass)
              .toList());
    }
    return query;
  }

  private static String column(ComposedIdPart end) {
    return "column(l.%s as String)".formatted(end.column());
  }
}
