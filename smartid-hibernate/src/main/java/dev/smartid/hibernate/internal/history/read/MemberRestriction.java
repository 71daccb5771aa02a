package dev.smartid.hibernate.internal.history.read;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.AssociationFinder;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.FilterCondition;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.orm.HibernateVersions;
import java.util.List;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.mapping.Collection;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Applies the {@code @SQLRestriction} of a collection that its members version to their states of a
 * past time. The database evaluates it on the values of each version.
 */
record MemberRestriction(
    HistoryServices history, SharedSessionContractImplementor session, Association association) {

  /**
   * Those of some members that met the restriction, or all if there is none.
   *
   * @throws HistoryUnavailableException if their versions do not hold all that it depends on
   */
  List<RowRef> filter(RowRef owner, List<RowRef> members, PointInTime past) {
    SmartModel model = history.model();
    Collection mapping =
        model
            .metadata()
            .getCollectionBinding(
                ((PluralAttributeMapping) association.attribute())
                    .getCollectionDescriptor()
                    .getRole());
    boolean joinColumn = association.kind() == Association.Kind.JOIN_COLUMN;
    String sql = joinColumn ? mapping.getWhere() : mapping.getManyToManyWhere();
    if (!joinColumn && isSet(mapping.getWhere())) {
      throw unanswerable(owner); // it is on the join table
    }
    if (!isSet(sql)) {
      return members;
    }
    EntityPersister entity = association.targetEnd().entity();
    if (AssociationFinder.looksBeyondTheRow(sql) || EntityTables.keysOf(entity).size() > 1) {
      throw unanswerable(owner);
    }
    FilterCondition condition =
        FilterCondition.ofRestriction(
            model,
            session,
            entity,
            SqlColumn.expressionOf(HibernateVersions.templateOf(sql, model.factory())));
    LastVersions versions = new LastVersions(history, session);
    return members.stream()
        .filter(
            member ->
                past.isPruned(member)
                    || condition
                        .evaluate(
                            member,
                            versions.columnsOf(past.stateOf(member).orElseThrow().document()))
                        .orElseThrow(() -> unanswerable(owner)))
        .toList();
  }

  private static boolean isSet(@Nullable String sql) {
    return sql != null && !sql.isBlank();
  }

  private HistoryUnavailableException unanswerable(RowRef owner) {
    return new HistoryUnavailableException(
        owner.id(),
        "The historical entity %s cannot load %s: its @SQLRestriction depends on more than the versioned columns of one table. Map the collection without one as well, and filter that."
            .formatted(owner, association.name()));
  }
}
