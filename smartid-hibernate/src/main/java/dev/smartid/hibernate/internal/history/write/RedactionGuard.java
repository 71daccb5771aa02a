package dev.smartid.hibernate.internal.history.write;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.DefaultValues;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.ErasureTable;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.LoadedValues;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.orm.HibernateVersions;
import dev.smartid.hibernate.internal.orm.VersionValues;
import jakarta.persistence.OptimisticLockException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.CollectionKey;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.BasicValuedModelPart;
import org.hibernate.metamodel.mapping.DiscriminatedAssociationModelPart;
import org.hibernate.metamodel.mapping.EmbeddableMappingType;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.EntityAssociationMapping;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an entity that was loaded before a redaction from writing the redacted values back, as
 * Hibernate's update sets every column. The fields that the application has left alone take the
 * row's values. An edit of a redacted field itself fails, as it would with a stale
 * {@code @Version}.
 */
public final class RedactionGuard {
  private final HistoryServices history;
  private final SharedSessionContractImplementor session;
  private final RowRef row;
  private final Object entity;
  private final EntityEntry entry;
  private final Set<String> redacted;

  private RedactionGuard(
      HistoryServices history,
      SharedSessionContractImplementor session,
      RowRef row,
      Object entity,
      Set<String> redacted) {
    this.history = history;
    this.session = session;
    this.row = row;
    this.entity = entity;
    this.entry = session.getPersistenceContextInternal().getEntry(entity);
    this.redacted = redacted;
  }

  /**
   * The guard for a locked row, if it may have been redacted since the session loaded it.
   *
   * @param counter the row's {@code smartid_version}, which each redaction raises
   */
  public static Optional<RedactionGuard> of(
      HistoryServices history,
      SharedSessionContractImplementor session,
      RowRef row,
      @Nullable Long counter) {
    Object entity = counter == null ? null : row.instanceIn(session);
    EntityEntry entry =
        entity == null ? null : session.getPersistenceContextInternal().getEntry(entity);
    if (entity == null
        || entry == null
        || entry.getLoadedState() == null
        || (loadedCounter(entry) instanceof Long loaded
            && HiddenColumns.haveSameRedactions(loaded, requireNonNull(counter)))) {
      return Optional.empty();
    }
    return Optional.of(
            new ErasureTable(history, session)
                .redactedFieldsOf(history.model().asStored(session, row).id()))
        .filter(fields -> !fields.isEmpty())
        .map(fields -> new RedactionGuard(history, session, row, entity, fields));
  }

  /** Corrects the entity, and the state that its update is about to write. */
  public void beforeUpdate(@Nullable Object[] state) {
    EntityPersister persister = entry.getPersister();
    persister.forEachAttributeMapping(
        attribute -> {
          int position = attribute.getStateArrayPosition();
          if (attribute.getAttributeMetadata().isUpdatable()
              && !VersionValues.isVersion(persister, attribute)
              && state[position] != LazyPropertyInitializer.UNFETCHED_PROPERTY
              && entry.getLoadedState()[position] != LazyPropertyInitializer.UNFETCHED_PROPERTY) {
            Object value =
                valueOf(
                    attribute.getAttributeName(),
                    attribute,
                    entry.getLoadedState()[position],
                    state[position]);
            if (value != state[position]) {
              state[position] = value;
              attribute.setValue(entity, DefaultValues.orDefault(attribute, value));
            }
          }
        });
  }

  /** Refuses the first write to a collection whose loaded elements have been redacted. */
  void beforeWrite(PluralAttributeMapping attribute) {
    CollectionPersister persister = attribute.getCollectionDescriptor();
    String path =
        persister
            .getRole()
            .substring(persister.getOwnerEntityPersister().getEntityName().length() + 1);
    PersistentCollection<?> loaded =
        session
            .getPersistenceContextInternal()
            .getCollection(new CollectionKey(persister, entry.getId()));
    KeyColumns owner = EntityTables.ownerKeyOf(attribute);
    if (isRedacted(path)
        && loaded != null
        && loaded.getStoredSnapshot() != null
        && !loaded.isSnapshotEmpty(loaded.getStoredSnapshot())
        && read(owner.stored().columns().get(0), owner) == null) {
      throw conflict(path);
    }
  }

  /** What to write for a field: the same instance if it can stay as it is. */
  private @Nullable Object valueOf(
      String path, AttributeMapping attribute, @Nullable Object loaded, @Nullable Object now) {
    if (loaded == null || now == null) {
      return now;
    }
    if (attribute instanceof EmbeddableValuedModelPart embedded
        && embedded.getEmbeddableTypeDescriptor().getAggregateMapping() == null) {
      return embeddable(path, embedded.getEmbeddableTypeDescriptor(), loaded, now);
    }
    List<SqlColumn> columns = EntityTables.columnsOf(attribute);
    if (columns.isEmpty()) {
      return now;
    }
    EntityPersister persister = entry.getPersister();
    String table =
        EntityTables.isTablePerClass(persister)
            ? EntityTables.ownTable(persister)
            : columns.get(0).table();
    Object stored =
        read(
            attribute instanceof BasicValuedModelPart basic
                ? SqlColumn.readExpressionOf(basic)
                : columns.get(0),
            EntityTables.keyIn(persister, table));
    if (attribute instanceof EntityAssociationMapping
        || attribute instanceof DiscriminatedAssociationModelPart) {
      return stored == null && attribute.areEqual(loaded, now, session) ? null : now;
    }
    stored = stored == null ? null : columns.get(0).mapping().convertToDomainValue(stored);
    if (stored != null && attribute.areEqual(loaded, stored, session)) {
      return now;
    }
    if (attribute.areEqual(loaded, now, session)) {
      return stored;
    }
    // A value without an equals method differs from everything, so more must speak against it.
    if (isRedacted(path) && (stored == null || loadedCounter(entry) != null)) {
      throw conflict(path);
    }
    return now;
  }

  private @Nullable Object embeddable(
      String path, EmbeddableMappingType type, Object loaded, Object now) {
    @Nullable Object[] parts = new Object[type.getNumberOfAttributeMappings()];
    boolean changed = false;
    for (int i = 0; i < parts.length; i++) {
      AttributeMapping part = type.getAttributeMapping(i);
      Object own = LoadedValues.in(now, part);
      Object value =
          valueOf(path + "." + part.getAttributeName(), part, LoadedValues.in(loaded, part), own);
      changed |= value != own;
      parts[i] = DefaultValues.orDefault(part, value);
    }
    return changed
        ? HibernateVersions.instantiate(
            type.getRepresentationStrategy().getInstantiatorForClass(now.getClass().getName()),
            parts,
            session.getFactory())
        : now;
  }

  /** A column of the entity's row in a table, or null if it has no row there. */
  private @Nullable Object read(SqlColumn column, KeyColumns key) {
    @Nullable Object[] value = {null};
    Jdbc.lookUp(
        session,
        new Sql("select " + column.sql("") + " from " + key.table() + " where ")
            .add(key.in("", List.of(row.key())))
            .add(history.model().database().limits().first(1))
            .add(history.model().database().clause(RowLock.CURRENT)),
        result -> value[0] = column.read(result, 1, session));
    return value[0];
  }

  private boolean isRedacted(String path) {
    return redacted.stream().anyMatch(field -> (path + ".").startsWith(field + "."));
  }

  private OptimisticLockException conflict(String path) {
    return Refusals.stale(row, "had '" + path + "' redacted after this session loaded it");
  }

  /** Null where a native query has loaded the entity. */
  private static @Nullable Object loadedCounter(EntityEntry entry) {
    return entry
        .getLoadedState()[HiddenColumns.position(entry.getPersister(), HiddenColumns.COUNTER)];
  }
}
