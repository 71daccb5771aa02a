package dev.smartid.hibernate.internal.trash;

import static java.util.Objects.requireNonNull;

import dev.smartid.ReferencedException;
import dev.smartid.SmartId;
import dev.smartid.annotations.WhenReferenced;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.Conflicts;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.sql.Jdbc;
import dev.smartid.hibernate.internal.sql.RowLock;
import dev.smartid.hibernate.internal.sql.Sql;
import dev.smartid.hibernate.internal.sql.SqlColumn;
import java.util.List;
import java.util.Set;
import org.hibernate.engine.spi.SessionImplementor;

/** Does for a flush's marks what foreign keys would have done for its deletes. */
final class DeleteGuards {
  private final SmartModel model;
  private final SessionImplementor session;
  private final List<RowRef> guarded;

  private final Set<Removals.Link> released;

  DeleteGuards(
      SmartModel model,
      SessionImplementor session,
      List<RowRef> rows,
      Set<Removals.Link> released) {
    this.released = released;
    this.model = model;
    this.session = session;
    this.guarded =
        rows.stream()
            .filter(row -> refuses(row.type()) || model.canHaveChildren(row.type()))
            .toList();
  }

  /** Before the marks: waits for transactions that are adding a reference or a child. */
  void lock() {
    RowState.read(session, model.flavor(), guarded, RowLock.EXCLUSIVE);
  }

  /** After the marks: nothing live may be left behind. */
  void check() {
    List<RowRef> children =
        guarded.stream().flatMap(row -> model.childrenOf(row).stream()).toList();
    for (RowState child : RowState.read(session, model.flavor(), children, RowLock.CURRENT)) {
      if (!child.isTrashed()) {
        throw Conflicts.stale(
            model.parentOf(child.row()).orElseThrow(),
            "gained the child " + child.row() + " while it was being removed");
      }
    }
    RowRef.keysByType(guarded)
        .forEach(
            (type, keys) -> {
              for (Association association : model.associationsTo(type)) {
                if (refuses(type) && association.pinsTarget()) {
                  Sql.chunks(keys).forEach(chunk -> checkUnreferenced(association, chunk));
                }
              }
            });
  }

  private void checkUnreferenced(Association association, List<Object> keys) {
    SqlColumn column = association.targetColumn();
    SmartType ownerType = association.ownerType();
    SqlColumn owner = association.ownerColumn();
    Sql sql =
        new Sql(
            "select l."
                + column.name()
                + (owner == null ? "" : ", l." + owner.name())
                + " from "
                + column.table()
                + " l");
    if (ownerType != null) {
      sql.add(
              " join "
                  + ownerType.table()
                  + " o on o."
                  + ownerType.key().name()
                  + " = l."
                  + association.requireOwnerColumn().name())
          .add(" and o." + HiddenColumns.MARK + " = 0");
    }
    sql.add(" where ")
        .in("l." + column.name(), keys, column::parameter)
        .add(" limit ?" + model.flavor().clause(RowLock.CURRENT), Sql.value(released.size() + 1));
    Jdbc.query(
        session,
        sql,
        row -> {
          RowRef target = association.target().row(requireNonNull(column.read(row, 1, session)));
          Object ownerKey = owner == null ? null : owner.read(row, 2, session);
          if (ownerKey != null
              && released.contains(new Removals.Link(association, ownerKey, target))) {
            return;
          }
          SmartId id = target.id();
          Object referrer =
              ownerType == null || ownerKey == null
                  ? "a row of " + column.table()
                  : ownerType.row(ownerKey);
          throw new ReferencedException(
              id,
              "%s cannot be deleted while %s refers to it through %s. Remove or change that first, or drop whenReferenced = REFUSE."
                  .formatted(id, referrer, association.name()));
        });
  }

  private static boolean refuses(SmartType type) {
    return type.declaration().whenReferenced() == WhenReferenced.REFUSE;
  }
}
