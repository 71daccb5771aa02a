package dev.smartid.hibernate.internal.trash;

import dev.smartid.ReferencedException;
import dev.smartid.annotations.WhenReferenced;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.ComposedIdPart;
import dev.smartid.hibernate.internal.model.ComposedRows;
import dev.smartid.hibernate.internal.model.IncomingReference;
import dev.smartid.hibernate.internal.model.LinkEnds;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** Rejects a soft delete that a foreign key would have rejected. */
public final class DeleteGuards {
  private final SmartModel model;
  private final SharedSessionContractImplementor session;
  private final List<RowRef> guarded = new ArrayList<>();
  private final List<RowRef> rows;

  DeleteGuards(SmartModel model, SharedSessionContractImplementor session, List<RowRef> rows) {
    this.model = model;
    this.session = session;
    this.rows = rows;
    for (RowRef row : rows) {
      SmartType type = row.type();
      if (refuses(type)
          || model.canHaveChildren(type)
          || model.canBeLinked(type, ComposedIdPart.PARENT)) {
        guarded.add(row);
      }
    }
  }

  public static boolean refuses(SmartType type) {
    return type.declaration().whenReferenced() == WhenReferenced.REFUSE;
  }

  /** Before the marks: waits for transactions that are adding a reference or a child. */
  void lock() {
    Set<RowRef> locked = new LinkedHashSet<>(guarded);
    if (!model.database().updatesBlockReferences()) {
      RowRef.keysByType(rows)
          .forEach(
              (type, keys) -> {
                // An @Any has no foreign key, whose lock an update would pass.
                if (model.referencesTo(type).stream().anyMatch(Association.class::isInstance)
                    || !model.onDelete().cascadesFrom(type).isEmpty()) {
                  keys.forEach(key -> locked.add(type.row(key)));
                }
              });
    }
    RowState.read(session, model.database(), locked, RowLock.EXCLUSIVE);
  }

  /**
   * After the marks: nothing live may be left behind, but for the links that the application has
   * let go.
   */
  void check(Set<PendingRemovals.Link> released, VisibleNames names) {
    if (guarded.isEmpty()) {
      return;
    }
    List<RowState> held =
        new ArrayList<>(ComposedRows.children(model, session, guarded, RowLock.CURRENT));
    for (SmartType link : model.linkTypes()) {
      if (!link.declaration().isTagLink()) { // late ones have been taken along
        held.addAll(
            LinkEnds.at(model, session, link, ComposedIdPart.PARENT, guarded, RowLock.CURRENT));
      }
    }
    for (RowState child : held) {
      if (!child.isTrashed()) {
        throw Refusals.stale(
            model.parentOf(child.row()).orElseThrow(),
            "gained the child " + child.row() + " while it was being removed");
      }
    }
    checkNotLinked(names);
    RowRef.keysByType(guarded)
        .forEach(
            (type, keys) -> {
              if (refuses(type)) {
                for (IncomingReference reference : model.referencesTo(type)) {
                  if (reference instanceof Association association
                      && model.onDelete().allowsDelete(association)) {
                    continue;
                  }
                  Sql.chunks(keys)
                      .forEach(chunk -> checkUnreferenced(reference, chunk, released, names));
                }
              }
            });
  }

  private void checkUnreferenced(
      IncomingReference reference,
      List<Object> keys,
      Set<PendingRemovals.Link> released,
      VisibleNames names) {
    for (Association.Pair pair :
        reference.livePairs(session, model.database(), keys, released.size() + 1)) {
      if (!released.contains(new PendingRemovals.Link(reference, pair))) {
        throw new ReferencedException(
            pair.target().id(),
            "%s cannot be deleted while %s refers to it through %s. Remove or change that first, or drop whenReferenced = REFUSE."
                .formatted(
                    pair.target(), names.ofOwner(reference, pair.ownerKey()), reference.name()));
      }
    }
  }

  private void checkNotLinked(VisibleNames names) {
    List<RowRef> targets = guarded.stream().filter(row -> refuses(row.type())).toList();
    for (RowState link :
        LinkEnds.at(model, session, ComposedIdPart.TARGET, targets, RowLock.CURRENT)) {
      if (!link.isTrashed()) {
        RowRef target = model.endOf(link.row(), ComposedIdPart.TARGET).orElseThrow();
        throw new ReferencedException(
            target.id(),
            "%s cannot be deleted while %s links to it. Remove that first, or drop whenReferenced = REFUSE."
                .formatted(target, names.of(link.row())));
      }
    }
  }
}
