package dev.smartid.hibernate.internal.deletes;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.write.DeleteEffects;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.schema.Catalog;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Follows the database's cascades from some entities that are about to be deleted, and reports the
 * smart entities that it meets. It locks each row before it looks for those that refer to it, so
 * that none is being added.
 */
final class DeleteWalk {
  private final SmartModel model;
  private final ForeignKeys foreignKeys;
  private final SharedSessionContractImplementor session;
  private final DeleteEffects effects;
  private final String lock;
  private final Map<EntityPersister, Set<Object>> seen = new HashMap<>();
  private final Deque<Entities> open = new ArrayDeque<>();
  private final Map<Entity, RowRef> blockers = new HashMap<>();

  /** An entity, smart or plain, by the root of its hierarchy and the values of its key. */
  record Entity(EntityPersister root, Object key) {}

  private record Entities(EntityPersister root, List<Object> keys) {}

  DeleteWalk(
      SmartModel model,
      ForeignKeys foreignKeys,
      SharedSessionContractImplementor session,
      DeleteEffects effects) {
    this.model = model;
    this.foreignKeys = foreignKeys;
    this.session = session;
    this.effects = effects;
    this.lock = model.database().clause(RowLock.EXCLUSIVE);
  }

  /** Returns the entities on the way that a trashed one refers to, each with such a one. */
  Map<Entity, RowRef> from(EntityPersister root, List<Object> keys) {
    add(root, keys);
    while (!open.isEmpty()) {
      visit(open.remove());
    }
    return blockers;
  }

  /** Reports the owners of some links that Hibernate is about to delete. */
  void unlinking(KeyColumns linked, List<Object> keys) {
    Sql.chunks(keys).forEach(chunk -> reportOwners(new ReachedRows(linked, chunk, List.of())));
  }

  private void add(EntityPersister root, List<Object> keys) {
    Set<Object> known = seen.computeIfAbsent(root, absent -> new HashSet<>());
    Sql.chunks(keys.stream().filter(known::add).toList())
        .forEach(chunk -> open.add(new Entities(root, chunk)));
  }

  private void visit(Entities entities) {
    SmartType type = model.typeOf(entities.root);
    if (type != null) {
      effects.deleting(entities.keys.stream().map(type::row).toList());
    }
    for (KeyColumns table : foreignKeys.tablesOf(entities.root)) {
      ReachedRows rows = new ReachedRows(table, entities.keys, List.of());
      List<Catalog.ForeignKey> keys = foreignKeys.to(session, table.table());
      if (!keys.stream().allMatch(Catalog.ForeignKey::restricts)) {
        rows.select(session, table, lock);
      }
      follow(entities.root, rows, keys);
    }
  }

  /** Some rows are about to be deleted. */
  private void follow(EntityPersister start, ReachedRows rows, List<Catalog.ForeignKey> keys) {
    reportOwners(rows);
    for (Catalog.ForeignKey key : keys) {
      ReachedRows referring = rows.through(key);
      EntityPersister root = foreignKeys.rootIn(key.table());
      if (key.restricts()) {
        referring
            .trashed(session, requireNonNull(foreignKeys.trashOwnerIn(key.table())))
            .forEach((blocked, trashed) -> blockers.put(new Entity(start, blocked), trashed));
      } else if (key.onDelete() == Catalog.OnDelete.CLEAR) {
        reportOwners(referring);
        reportEntities(root, referring);
      } else if (root != null && isPrimaryTable(root, key.table())) {
        add(root, referring.select(session, EntityTables.keyIn(root, key.table()), lock));
      } else if (!rows.path().contains(key) || referring.existAfterCycle(session)) {
        reportEntities(root, referring);
        follow(start, referring, foreignKeys.after(session, key));
      }
    }
  }

  /** An entity outlives its row in any other table, such as the join table of a to-one. */
  private static boolean isPrimaryTable(EntityPersister root, String table) {
    return EntityTables.isTablePerClass(root) || EntityTables.ownTable(root).equals(table);
  }

  private void reportEntities(@Nullable EntityPersister root, ReachedRows rows) {
    SmartType type = root == null ? null : model.typeOf(root);
    if (type != null) {
      report(type, rows, EntityTables.keyIn(type.persister(), rows.table()));
    }
  }

  private void reportOwners(ReachedRows rows) {
    foreignKeys
        .collectionOwnersIn(rows.table())
        .forEach(owner -> report(owner.type(), rows, owner.key()));
  }

  private void report(SmartType type, ReachedRows rows, KeyColumns key) {
    List<RowRef> changed = rows.select(session, key, lock).stream().map(type::row).toList();
    if (!changed.isEmpty()) {
      effects.losingReferences(changed);
    }
  }
}
