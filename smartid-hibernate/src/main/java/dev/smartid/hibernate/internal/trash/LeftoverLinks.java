package dev.smartid.hibernate.internal.trash;

import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.write.CollectionJournal;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.CollectionIndex;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.ArrayList;
import java.util.List;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.CollectionPart;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.collection.CollectionPersister;

/**
 * The collection rows that a real delete would have removed, and that the trash has kept for a
 * restore. An entity that takes over the key must not inherit them.
 */
final class LeftoverLinks {
  private final SmartModel model;
  private final SharedSessionContractImplementor session;
  private final CollectionJournal journal;

  LeftoverLinks(TrashServices trash, SharedSessionContractImplementor session) {
    this.model = trash.model();
    this.session = session;
    this.journal = new CollectionJournal(trash.history());
  }

  /** Whether a live owner keeps the link of a member that it has given up. */
  static boolean keepsOrphans(Association association) {
    return association.kind() == Association.Kind.JOIN_TABLE
        && association.pinsTarget()
        && association.removesOrphans();
  }

  /** Takes rows that the journal has locked. */
  void remove(List<RowRef> rows) {
    RowRef.keysByType(rows)
        .forEach(
            (type, keys) -> {
              for (CollectionPersister collection : EntityTables.collectionsOf(type.persister())) {
                if (collection.isInverse()) {
                  continue;
                }
                keys.forEach(key -> journal.unlinking(session, type.row(key)));
                empty(type, collection.getAttributeMapping(), keys);
              }
              model.associationsTo(type).forEach(association -> leave(association, keys));
            });
  }

  private void empty(SmartType type, PluralAttributeMapping collection, List<Object> owners) {
    KeyColumns owner = EntityTables.ownerKeyOf(collection);
    if (!collection.getCollectionDescriptor().isOneToMany()) {
      each("delete from " + owner.table() + " where " + owner.matches(""), owner, owners);
      return;
    }
    Association association = model.associationOf(collection);
    for (Object key : owners) {
      // What its delete took along stays as it is, as it does under mappedBy.
      List<RowRef> live = new ArrayList<>();
      if (association != null) {
        association
            .targetsOf(session, key)
            .forEach((member, trashed) -> live.addAll(trashed ? List.of() : List.of(member)));
        if (live.isEmpty()) {
          continue;
        }
        if (!collection.getKeyDescriptor().getKeyPart().getSelectable(0).isNullable()) {
          throw KeyReuse.referredTo(type.row(key), "a member", association.name());
        }
        journal.relinking(session, association, live, false);
      }
      CollectionPart index = CollectionIndex.storedBy(collection);
      Sql update =
          new Sql("update " + owner.table() + " set " + owner.assign("null"))
              .add(index == null ? "" : ", " + CollectionIndex.columnsOf(index).assign("null"))
              .add(" where ");
      if (association == null) {
        Jdbc.update(session, update.add(owner.in("", List.of(key))));
      } else {
        KeyColumns member = association.targetEnd().columns();
        each(update.text() + member.matches(""), member, live.stream().map(RowRef::key).toList());
      }
    }
  }

  /** Takes the rows out of the collections that still list them. */
  private void leave(Association association, List<Object> members) {
    if (association.kind() == Association.Kind.JOIN_COLUMN) {
      // The new entity's insert overwrites the join column.
      journal.relinking(
          session, association, members.stream().map(association.target()::row).toList(), true);
    } else if (keepsOrphans(association)) {
      SmartType ownerType = association.ownerType();
      if (ownerType != null) {
        association
            .ownersOf(session, model.database(), members, RowLock.CURRENT)
            .forEach(owner -> journal.unlinking(session, ownerType.row(owner)));
      }
      KeyColumns member = association.targetEnd().asKey();
      each("delete from " + member.table() + " where " + member.matches(""), member, members);
    }
  }

  private void each(String statement, KeyColumns columns, List<Object> keys) {
    Jdbc.batch(session, statement, keys.stream().map(columns::parameters).toList());
  }
}
