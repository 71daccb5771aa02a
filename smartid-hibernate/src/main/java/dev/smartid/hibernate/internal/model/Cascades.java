package dev.smartid.hibernate.internal.model;

import dev.smartid.hibernate.internal.db.RowLock;
import java.util.ArrayList;
import java.util.List;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** Finds, in the database, the rows to which the removal of an entity cascades directly. */
public final class Cascades {
  private Cascades() {}

  /**
   * The rows, live or trashed, that removing a row cascades to: the targets of its associations,
   * its links, and the composed children that it could have.
   */
  public static List<RowRef> from(
      SmartModel model, SharedSessionContractImplementor session, RowRef row) {
    List<RowRef> next = new ArrayList<>(model.childrenOf(row));
    LinkEnds.at(model, session, ComposedIdPart.PARENT, List.of(row), RowLock.NONE)
        .forEach(link -> next.add(link.row()));
    model.types().stream()
        .flatMap(type -> model.associationsTo(type).stream())
        .filter(
            association ->
                row.type().equals(association.ownerType()) && association.cascadesRemove())
        .forEach(association -> next.addAll(association.targetsOf(session, row.key()).keySet()));
    return next;
  }
}
