package dev.smartid.hibernate.internal.deletes;

import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.model.Tenants;
import dev.smartid.hibernate.internal.schema.Catalog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * The foreign keys by which a real delete reaches smart entities. They come from the database's
 * catalog, as a migration often has an {@code on delete cascade} that the mapping lacks. Each table
 * is looked up once, at the first delete that concerns it.
 */
final class ForeignKeys {
  private final SmartModel model;
  private final Map<String, EntityPersister> rootsByTable = new HashMap<>();
  private final Map<EntityPersister, List<KeyColumns>> tablesByRoot = new HashMap<>();
  private final Map<String, List<Owner>> collectionOwners = new HashMap<>();
  private final Map<String, Owner> trashOwners = new HashMap<>();
  private final Map<List<Object>, List<Catalog.ForeignKey>> all = new ConcurrentHashMap<>();
  private final Map<List<Object>, List<Catalog.ForeignKey>> relevant = new ConcurrentHashMap<>();

  /** The type whose data a table holds, and its key there. */
  record Owner(SmartType type, KeyColumns key) {}

  ForeignKeys(HistoryServices history) {
    this.model = history.model();
    model
        .factory()
        .getMappingMetamodel()
        .forEachEntityDescriptor(
            entity -> {
              if (entity.getSuperMappingType() == null) {
                addTablesOf(entity);
              }
            });
    for (SmartType type : model.types()) {
      history.readerOf(type).collections().stream()
          .map(many -> new Owner(type, many.key()))
          .distinct()
          .forEach(
              owner ->
                  collectionOwners
                      .computeIfAbsent(owner.key.table(), table -> new ArrayList<>())
                      .add(owner));
      if (type.declaration().hasTrash()) {
        EntityTables.holdingDataOf(type.persister())
            .forEach(key -> trashOwners.put(key.table(), new Owner(type, key)));
      }
    }
  }

  /** Where two entities map one table, the smart one counts. */
  private void addTablesOf(EntityPersister root) {
    List<String> physical = model.tables().names();
    List<KeyColumns> tables =
        EntityTables.keysOf(root).values().stream()
            .filter(key -> physical.contains(key.table()))
            .toList();
    tablesByRoot.put(root, tables);
    for (KeyColumns table : tables) {
      if (model.typeOf(root) != null || !rootsByTable.containsKey(table.table())) {
        rootsByTable.put(table.table(), root);
      }
    }
  }

  /** The key of each table of a hierarchy. */
  List<KeyColumns> tablesOf(EntityPersister root) {
    return tablesByRoot.getOrDefault(root, List.of());
  }

  /** The hierarchy that has its rows in a table, if any has. */
  @Nullable EntityPersister rootIn(String table) {
    return rootsByTable.get(table);
  }

  /** The types whose versions hold a collection that is stored in a table. */
  List<Owner> collectionOwnersIn(String table) {
    return collectionOwners.getOrDefault(table, List.of());
  }

  /** The type with a trash that has data in a table, if any has. */
  @Nullable Owner trashOwnerIn(String table) {
    return trashOwners.get(table);
  }

  /** The foreign keys to a mapped table that matter. */
  List<Catalog.ForeignKey> to(SharedSessionContractImplementor session, String table) {
    return cached(relevant, session, table, () -> relevant(session, allTo(session, table)));
  }

  /** The foreign keys that matter, to the table that has another one. */
  List<Catalog.ForeignKey> after(SharedSessionContractImplementor session, Catalog.ForeignKey key) {
    return cached(relevant, session, key.table(), () -> relevant(session, allAfter(session, key)));
  }

  private List<Catalog.ForeignKey> relevant(
      SharedSessionContractImplementor session, List<Catalog.ForeignKey> keys) {
    return keys.stream().filter(key -> matters(session, key, new HashSet<>())).toList();
  }

  /** Whether a key leads to a smart entity that changes, or that can block from the trash. */
  private boolean matters(
      SharedSessionContractImplementor session, Catalog.ForeignKey key, Set<String> seen) {
    if (key.restricts()) {
      return trashOwners.containsKey(key.table());
    }
    EntityPersister root = rootIn(key.table());
    if (collectionOwners.containsKey(key.table()) || (root != null && model.typeOf(root) != null)) {
      return true;
    }
    if (key.onDelete() != Catalog.OnDelete.CASCADE || !seen.add(key.table())) {
      return false;
    }
    Stream<Catalog.ForeignKey> next =
        root == null
            ? allAfter(session, key).stream()
            : tablesOf(root).stream().flatMap(table -> allTo(session, table.table()).stream());
    return next.anyMatch(further -> matters(session, further, seen));
  }

  private List<Catalog.ForeignKey> allTo(SharedSessionContractImplementor session, String table) {
    return cached(
        all,
        session,
        table,
        () -> {
          EntityPersister root = rootIn(table);
          List<KeyColumns> own = root == null ? List.of() : EntityTables.holdingDataOf(root);
          return new Catalog(model, session)
              .foreignKeysTo(table).stream()
                  .filter(key -> own.stream().noneMatch(owner -> isOn(key, owner)))
                  .toList();
        });
  }

  private List<Catalog.ForeignKey> allAfter(
      SharedSessionContractImplementor session, Catalog.ForeignKey key) {
    return cached(
        all, session, key.table(), () -> new Catalog(model, session).foreignKeysTo(key.place()));
  }

  private static boolean isOn(Catalog.ForeignKey key, KeyColumns columns) {
    return key.table().equals(columns.table())
        && SqlColumn.bareNames(key.columns()).equals(SqlColumn.bareNames(columns.names()));
  }

  /** Not with {@code computeIfAbsent}, which would hold the map's lock while SQL runs. */
  private static List<Catalog.ForeignKey> cached(
      Map<List<Object>, List<Catalog.ForeignKey>> cache,
      SharedSessionContractImplementor session,
      String table,
      Supplier<List<Catalog.ForeignKey>> lookUp) {
    List<Object> place = List.of(Tenants.databaseOf(session), table);
    List<Catalog.ForeignKey> keys = cache.get(place);
    if (keys == null) {
      keys = lookUp.get();
      cache.put(place, keys);
    }
    return keys;
  }
}
