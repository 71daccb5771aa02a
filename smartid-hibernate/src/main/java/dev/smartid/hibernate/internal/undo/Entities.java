package dev.smartid.hibernate.internal.undo;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.idempotency.NewerRows;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.Keys;
import dev.smartid.hibernate.internal.model.LoadedValues;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.trash.DefaultTrash;
import dev.smartid.hibernate.internal.trash.UnrestrictedLoads;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.hibernate.CacheMode;
import org.hibernate.Hibernate;
import org.hibernate.LockMode;
import org.hibernate.LockOptions;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;

/** The managed entities of a plan's targets. */
final class Entities {
  private final UndoSession undo;
  private final SessionImplementor session;
  private final UnrestrictedLoads loads;

  Entities(UndoSession undo) {
    this.undo = undo;
    this.session = undo.session;
    this.loads = new UnrestrictedLoads(undo.history, session);
  }

  /**
   * Loads some live rows as the database has them now. An instance that the session had may be
   * older, and Hibernate writes only the changes that it sees.
   */
  Map<Target, Object> load(List<Target> targets) {
    Map<Boolean, List<Target>> byLoaded =
        targets.stream()
            .collect(Collectors.partitioningBy(target -> target.row.instanceIn(session) != null));
    requireNonNull(byLoaded.get(true)).forEach(target -> loads.fresh(target.row));
    RowRef.keysByType(Draft.rowsOf(requireNonNull(byLoaded.get(false)))).forEach(this::load);
    Map<Target, Object> entities = new LinkedHashMap<>();
    for (Target target : targets) {
      Object entity = target.row.instanceIn(session);
      entities.put(target, entity != null ? entity : loads.fresh(target.row));
    }
    return entities;
  }

  @SuppressWarnings({"deprecation", "removal"}) // Hibernate 6.6 takes only LockOptions
  private void load(SmartType type, List<Object> keys) {
    boolean locks = undo.model.database().readsLagBehindWrites();
    // MySQL refuses the locking clause that Hibernate writes for a union of tables.
    if (!Keys.canLoadTogether(type.persister())
        || (locks && EntityTables.isTablePerClass(type.persister()))) {
      return; // each is then loaded by itself
    }
    session
        .byMultipleIds(type.persister().getEntityName())
        .with(new LockOptions(locks ? LockMode.PESSIMISTIC_WRITE : LockMode.NONE))
        .with(CacheMode.IGNORE) // it does not take the session's
        .enableOrderedReturn(false)
        .withBatchSize(Math.min(keys.size(), Sql.CHUNK))
        .multiLoad(keys.stream().map(key -> type.row(key).identifier(session)).toList());
  }

  /**
   * Loads the collections that have changed since the transaction's snapshot, with locking reads.
   * Loaded as usual they would lack those changes, and writing them would lose them.
   */
  void loadNewerCollections(Map<Target, Object> entities, Set<Target> newer) {
    entities.forEach(
        (target, entity) -> {
          if (newer.contains(target)) {
            for (Field field : target.changes(Field::isCollection).keySet()) {
              if (Hibernate.isInitialized(LoadedValues.of(field.attribute(), entity))) {
                throw Refusals.stale(target.row, "was changed by another transaction");
              }
            }
            new NewerRows(undo.model, new DefaultTrash(undo.trash, session), session)
                .complete(entity);
          }
        });
  }

  /** The targets whose changed collections the snapshot shows otherwise than they are. */
  Set<Target> newerThanSnapshot(List<Target> targets) {
    if (!undo.model.database().readsLagBehindWrites()) {
      return Set.of();
    }
    List<Target> owners =
        targets.stream()
            .filter(target -> target.now != null && !target.changes(Field::isCollection).isEmpty())
            .toList();
    Map<RowRef, CurrentRow> seen = undo.read(Draft.rowsOf(owners), RowLock.NONE);
    return owners.stream()
        .filter(
            target -> {
              CurrentRow old = seen.get(target.row);
              Map<Field, @Nullable Object> locked =
                  target.fields.valuesIn(Documents.of(requireNonNull(target.now).stored));
              return old == null
                  || target.changes(Field::isCollection).keySet().stream()
                      .anyMatch(field -> !field.same(old.values.get(field), locked.get(field)));
            })
        .collect(toSet());
  }

  /**
   * Takes entities that are about to be deleted out of the loaded collections and inverse
   * one-to-ones of others, as an application must. A cascade would otherwise persist them again.
   */
  void detachFromOwners(Map<Target, Object> deleted) {
    Set<Object> doomed = Collections.newSetFromMap(new IdentityHashMap<>());
    doomed.addAll(deleted.values());
    Predicate<@Nullable Object> isDoomed =
        value ->
            value != null
                && Hibernate.isInitialized(value)
                && doomed.contains(Hibernate.unproxy(value));
    Set<RowRef> rows = Draft.rowsOf(deleted.keySet());
    List<Association> associations =
        RowRef.keysByType(rows).keySet().stream()
            .flatMap(type -> undo.model.associationsTo(type).stream())
            .filter(Association::hidesTrashed)
            .toList();
    for (Object owner : undo.moves.loadedOwnersOf(rows)) {
      for (Association association : associations) {
        if (doomed.contains(owner) || !association.owner().getMappedClass().isInstance(owner)) {
          continue;
        }
        Object value = LoadedValues.of(association.attribute(), owner);
        if (isDoomed.test(value)) {
          association.attribute().setValue(owner, null);
        } else if (Hibernate.isInitialized(value) && value instanceof Collection<?> members) {
          members.removeIf(isDoomed);
        } else if (Hibernate.isInitialized(value) && value instanceof Map<?, ?> members) {
          members.entrySet().removeIf(entry -> isDoomed.test(entry.getValue()));
        }
      }
    }
  }

  /** Refreshes some entities, unless they have left the session. */
  void reload(Collection<Object> entities) {
    entities.forEach(loads::reload);
  }

  /** Runs work with the application's filters off, as they would narrow collections. */
  void withoutFilters(Set<RowRef> visible, Runnable work) {
    loads.withoutFilters(visible, work);
  }
}
