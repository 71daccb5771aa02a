package dev.smartid.hibernate.internal.trash;

import dev.smartid.hibernate.internal.history.TrashRules;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.EnabledFilters;
import dev.smartid.hibernate.internal.model.Lookup;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** Names an entity in an error, or only its type if the entity is hidden from the session. */
final class VisibleNames {
  private VisibleNames() {}

  static String of(SharedSessionContractImplementor session, RowRef row) {
    return TrashRules.of(session).isHidden(session, row) ? "a " + row.type() : row.toString();
  }

  /** An entity without {@code @SmartEntity} is named only if no enabled filter is on its class. */
  static String ofOwner(
      SmartModel model,
      SharedSessionContractImplementor session,
      Association association,
      Object key) {
    SmartType type = association.ownerType();
    if (type != null) {
      return of(session, type.row(key));
    }
    return new EnabledFilters(model, session, Lookup.QUERY).namesOn(association.owner()).isEmpty()
        ? association.describeOwner(key)
        : "a " + association.owner().getMappedClass().getSimpleName();
  }
}
