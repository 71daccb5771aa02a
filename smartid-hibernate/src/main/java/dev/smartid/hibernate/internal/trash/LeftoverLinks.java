package dev.smartid.hibernate.internal.trash;

import dev.smartid.TrashedException;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.write.CollectionJournal;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.CollectionIndex;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.List;
import java.util.Map;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.CollectionPart;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.collection.CollectionPersister;
import org.jspecify.annotations.Nullable;

/**
 * The collection rows that a real delete would have removed, and that the trash has kept for a
 * restore. An entity that takes over the key must not inherit them.
 */
final class LeftoverLinks {
  private final SmartModel model;
  private final SharedSessionContractImplementor session;
  private final HistoryServices history;
  private final CollectionJournal journal;

  LeftoverLinks(TrashServices trash, SharedSessionContractImplementor session) {
    this.model = trash.model();
    this.session = session;
    this.history = trash.history();
    this.journal = new CollectionJournal(history);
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

  /** Rows outside a collection's restriction may be those of another owner with an equal key. */
  private void empty(SmartType type, PluralAttributeMapping collection, List<Object> owners) {
    CollectionPersister persister = collection.getCollectionDescriptor();
    KeyColumns owner = EntityTables.ownerKeyOf(collection);
    String restriction = model.restrictionOf(collection);
    String listed =
        " where "
            + owner.matches("")
            + (restriction == null ? "" : " and " + SqlColumn.qualify(restriction, owner.table()));
    if (!persister.isOneToMany()) {
      if (persister.needsRemove()) {
        each("delete from " + owner.table() + listed, owner, owners);
      }
      return;
    }
    CollectionPart index = CollectionIndex.storedBy(collection);
    String unlink =
        "update "
            + owner.table()
            + " set "
            + owner.assign("null")
            + (index == null ? "" : ", " + CollectionIndex.columnsOf(index).assign("null"));
    Association association = model.associationOf(collection);
    if (association != null) {
      owners.forEach(key -> releaseMembers(type.row(key), association, restriction, unlink));
    } else if (persister.needsRemove()) {
      each(unlink + listed, owner, owners);
    } else {
      for (Object key : owners) {
        Jdbc.lookUp(
            session,
            new Sql("select 1 from " + owner.table() + listed)
                .bind(owner.parameters(key))
                .add(model.database().limits().first(1) + model.database().clause(RowLock.CURRENT)),
            member -> {
              throw keptByMember(type.row(key), collection);
            });
      }
    }
  }

  /**
   * A trashed member stays as it is where its own mapping has the join column, as it does under
   * {@code mappedBy}, and where that column cannot be cleared.
   */
  private void releaseMembers(
      RowRef owner, Association association, @Nullable String restriction, String unlink) {
    PluralAttributeMapping collection = (PluralAttributeMapping) association.attribute();
    boolean clearable = collection.getCollectionDescriptor().needsRemove();
    Map<RowRef, Boolean> members = association.targetsOf(session, owner.key(), restriction);
    if (!clearable || history.isVersionedByMembers(collection)) {
      members.values().removeIf(trashed -> trashed);
    }
    if (members.isEmpty()) {
      return;
    }
    if (!clearable) {
      throw keptByMember(owner, collection);
    }
    List<RowRef> leaving = List.copyOf(members.keySet());
    journal.relinking(session, association, leaving, false);
    KeyColumns member = association.targetEnd().columns();
    each(
        unlink + " where " + member.matches(""),
        member,
        leaving.stream().map(RowRef::key).toList());
  }

  /** Hibernate does not clear a join column that is read-only or takes no null. */
  private static TrashedException keptByMember(RowRef owner, PluralAttributeMapping collection) {
    return KeyReuse.referredTo(
        owner,
        "a member",
        collection
                .getCollectionDescriptor()
                .getOwnerEntityPersister()
                .getMappedClass()
                .getSimpleName()
            + "."
            + collection.getAttributeName());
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
