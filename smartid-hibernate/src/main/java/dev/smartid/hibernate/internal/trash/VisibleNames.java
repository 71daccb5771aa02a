package dev.smartid.hibernate.internal.trash;

import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.read.VisibleRows;
import dev.smartid.hibernate.internal.model.EnabledFilters;
import dev.smartid.hibernate.internal.model.IncomingReference;
import dev.smartid.hibernate.internal.model.Lookup;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** Names an entity in an error, or only its type if the entity is hidden from the session. */
final class VisibleNames {
  private final SmartModel model;
  private final SharedSessionContractImplementor session;
  private final VisibleRows visible;

  VisibleNames(
      SmartModel model, HistoryServices history, SharedSessionContractImplementor session) {
    this.model = model;
    this.session = session;
    this.visible = new VisibleRows(history, session);
  }

  String of(RowRef row) {
    return visible.mayName(row) ? row.toString() : "a " + row.type();
  }

  /** An entity without {@code @SmartEntity} is named only if no enabled filter is on its class. */
  String ofOwner(IncomingReference reference, Object key) {
    SmartType type = reference.ownerType();
    if (type != null) {
      return of(type.row(key));
    }
    String name = reference.owner().getMappedClass().getSimpleName();
    return new EnabledFilters(model, session, Lookup.QUERY).namesOn(reference.owner()).isEmpty()
        ? "the " + name + " " + key
        : "a " + name;
  }
}
