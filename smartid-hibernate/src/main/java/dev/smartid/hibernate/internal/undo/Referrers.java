package dev.smartid.hibernate.internal.undo;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.document.DocumentSchemaBuilder;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.ComposedIdPart;
import dev.smartid.hibernate.internal.model.ComposedRows;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.IncomingReference;
import dev.smartid.hibernate.internal.model.LinkEnds;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.RowState;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.retention.IdReferrers;
import dev.smartid.hibernate.internal.trash.DeleteGuards;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.EntityAssociationMapping;
import org.hibernate.metamodel.mapping.ForeignKeyDescriptor;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Finds what refers to some entities, and what belongs to them, with one select for each block. */
final class Referrers {
  private final UndoSession undo;
  private final SmartModel model;
  private final SessionImplementor session;
  private final BiPredicate<RowRef, RowRef> outOfTheWay;

  /**
   * A tie between an entity and another, which refers to it or belongs to it.
   *
   * @param other null for a plain entity
   * @param name the other, for a message
   * @param through the association, for a message
   * @param columns those that name the entity, if an association makes the tie
   * @param restricts whether a foreign key would forbid the entity's delete
   * @param inseparable whether every removal of the entity takes the other along
   * @param trashed whether the other is in the trash
   */
  record Link(
      RowRef row,
      @Nullable RowRef other,
      String name,
      String through,
      @Nullable KeyColumns columns,
      boolean restricts,
      boolean inseparable,
      boolean trashed) {}

  /** Takes which referrers to pass over as they are read, as there may be millions of those. */
  Referrers(UndoSession undo, BiPredicate<RowRef, RowRef> outOfTheWay) {
    this.outOfTheWay = outOfTheWay;
    this.undo = undo;
    this.model = undo.model;
    this.session = undo.session;
  }

  /**
   * The live entities that refer to some rows. For a row without a trash, trashed ones count too.
   */
  List<Link> of(Set<RowRef> rows) {
    List<Link> links = new ArrayList<>();
    RowRef.keysByType(rows)
        .forEach(
            (type, keys) -> {
              for (IncomingReference reference : model.referencesTo(type)) {
                boolean restricts =
                    !(reference instanceof Association association
                        && (model.onDelete().allowsDelete(association)
                            || isPlainPart(association)));
                livePairs(reference, keys, rows)
                    .forEach(pair -> links.add(linkOf(reference, pair, restricts, false)));
                if (restricts
                    && !type.declaration().hasTrash()
                    && reference instanceof Association association) {
                  trashedPairs(association, keys, rows)
                      .forEach(pair -> links.add(linkOf(association, pair, true, true)));
                }
              }
              for (Association association : model.associationsTo(type)) {
                if (association.kind() == Association.Kind.JOIN_COLUMN
                    && !DocumentSchemaBuilder.isVersionedByMembers(association)) {
                  livePairs(association, keys, rows)
                      .forEach(pair -> links.add(linkOf(association, pair, false, false)));
                }
              }
            });
    LinkEnds.forEachLiveTo(
        model,
        session,
        rows,
        undo.lock(RowLock.CURRENT),
        link -> {
          RowRef target = model.endOf(link, ComposedIdPart.TARGET).orElseThrow();
          if (!outOfTheWay.test(target, link)) {
            links.add(
                new Link(
                    target,
                    link,
                    link.toString(),
                    "its id",
                    null,
                    DeleteGuards.refuses(target.type()),
                    false,
                    false));
          }
        });
    List<IdReferrers.Found> byId = new IdReferrers(model).of(session, rows);
    Set<RowRef> trashed =
        undo.trashedAmong(byId.stream().map(IdReferrers.Found::referrer).toList());
    for (IdReferrers.Found found : byId) {
      // Without a history, it cannot be told from a log entry that the same transaction wrote.
      if (found.referrer().type().declaration().hasHistory()
          && !trashed.contains(found.referrer())) {
        links.add(
            new Link(
                found.target(),
                found.referrer(),
                found.referrer().toString(),
                found.field(),
                null,
                false,
                false,
                false));
      }
    }
    links.removeIf(link -> link.row.equals(link.other));
    return links;
  }

  /** The live entities that the removal of some rows would take along. */
  List<Link> ownedBy(Set<RowRef> rows) {
    List<Link> links = new ArrayList<>();
    RowRef.keysByType(rows)
        .forEach(
            (type, keys) -> {
              model
                  .onDelete()
                  .cascadesFrom(type)
                  .forEach(toParent -> addOwned(toParent, keys, rows, true, links));
              model.types().stream()
                  .flatMap(target -> model.associationsTo(target).stream())
                  .filter(
                      association ->
                          type.equals(association.ownerType()) && association.cascadesRemove())
                  .forEach(
                      association -> addOwned(association.reversed(), keys, rows, false, links));
            });
    List<RowState> composed =
        new ArrayList<>(ComposedRows.children(model, session, rows, undo.lock(RowLock.EXCLUSIVE)));
    composed.addAll(
        LinkEnds.at(model, session, ComposedIdPart.PARENT, rows, undo.lock(RowLock.EXCLUSIVE)));
    for (RowState child : composed) {
      if (!child.isTrashed()) {
        links.add(
            new Link(
                model.parentOf(child.row()).orElseThrow(),
                child.row(),
                child.row().toString(),
                "its id",
                null,
                false,
                true,
                false));
      }
    }
    return links;
  }

  /** Whether the target of a plain entity's to-one cascades remove back to it. */
  private static boolean isPlainPart(Association toOwner) {
    if (toOwner.ownerType() != null) {
      return false;
    }
    for (EntityPersister owner : EntityTables.classesOf(toOwner.target().persister())) {
      for (int i = 0; i < owner.getNumberOfAttributeMappings(); i++) {
        AttributeMapping attribute = owner.getAttributeMapping(i);
        ForeignKeyDescriptor key =
            attribute instanceof PluralAttributeMapping plural
                ? plural.getKeyDescriptor()
                : attribute instanceof EntityAssociationMapping toOne
                    ? toOne.getForeignKeyDescriptor()
                    : null;
        if (key != null
            && Association.cascadesRemove(attribute)
            && KeyColumns.of(key.getKeyPart()).isSameAs(toOwner.targetEnd().columns())) {
          return true;
        }
      }
    }
    return false;
  }

  private void addOwned(
      Association toOwner,
      List<Object> keys,
      Set<RowRef> rows,
      boolean inseparable,
      List<Link> links) {
    for (Association.Pair pair : livePairs(toOwner, keys, rows)) {
      RowRef owned = requireNonNull(toOwner.ownerType()).row(pair.ownerKey());
      links.add(
          new Link(
              pair.target(),
              owned,
              owned.toString(),
              toOwner.attribute().getAttributeName(),
              toOwner.targetEnd().columns(),
              false,
              inseparable,
              false));
    }
  }

  private List<Association.Pair> livePairs(
      IncomingReference association, List<Object> keys, Set<RowRef> rows) {
    SmartType type = association.ownerType();
    List<Association.Pair> pairs = new ArrayList<>();
    for (List<Object> chunk : Sql.chunks(keys)) {
      association.forEachLivePair(
          session,
          model.database(),
          chunk,
          Integer.MAX_VALUE,
          pair -> {
            if (type == null || !outOfTheWay.test(pair.target(), type.row(pair.ownerKey()))) {
              pairs.add(pair);
            }
          });
    }
    return pairs.stream()
        // A foreign key may spell its target's key in another case.
        .map(
            pair ->
                rows.contains(pair.target())
                    ? pair
                    : new Association.Pair(pair.ownerKey(), model.asStored(session, pair.target())))
        .toList();
  }

  private List<Association.Pair> trashedPairs(
      Association association, List<Object> keys, Set<RowRef> rows) {
    SmartType type = association.ownerType();
    List<Association.Pair> pairs = new ArrayList<>();
    if (type != null && type.declaration().hasTrash()) {
      List<RowRef> owners =
          association.ownersOf(session, model.database(), keys, RowLock.NONE).stream()
              .map(type::row)
              .toList();
      for (RowRef owner : undo.trashedAmong(owners)) {
        association.targetsOf(session, owner.key()).keySet().stream()
            .filter(rows::contains)
            .forEach(target -> pairs.add(new Association.Pair(owner.key(), target)));
      }
    }
    return pairs;
  }

  /** A plain entity is named by its key only if no filter or tenant can hide it. */
  private Link linkOf(
      IncomingReference reference, Association.Pair pair, boolean restricts, boolean trashed) {
    SmartType type = reference.ownerType();
    RowRef other = type == null ? null : type.row(pair.ownerKey());
    String plain = reference.owner().getMappedClass().getSimpleName();
    String name =
        other != null
            ? other.toString()
            : session.getLoadQueryInfluencers().hasEnabledFilters()
                ? "a " + plain
                : "the " + plain + " " + pair.ownerKey();
    KeyColumns columns =
        reference instanceof Association association ? association.targetEnd().columns() : null;
    return new Link(
        pair.target(), other, name, reference.name(), columns, restricts, false, trashed);
  }
}
