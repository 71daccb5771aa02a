package dev.smartid.hibernate.internal.history.write;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.KeyMapping;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.orm.Attributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.descriptor.java.JavaType;
import org.jspecify.annotations.Nullable;

/**
 * The entities whose rows are also those of a versioned collection, so that a write to one can
 * change the collection's owner. They are the members, smart or plain, of a one-to-many with a join
 * column, and the plain entities that map a collection's table.
 */
public final class CollectionRows {

  private final Database database;
  private final Map<String, List<Listing>> byRootEntity = new HashMap<>();
  private final Map<EntityPersister, Map<Integer, SmartType>> backrefs = new HashMap<>();

  /**
   * One collection of such rows.
   *
   * @param key the entity's key in the collection's table
   */
  private record Listing(SmartType ownerType, FieldMapping.Many collection, KeyColumns key) {

    /** Whether the entity maps the collection's table, and so writes all its columns. */
    boolean isMappedTwice() {
      return !collection.attribute().getCollectionDescriptor().isOneToMany();
    }
  }

  public CollectionRows(SmartModel model, Map<SmartType, RowReader> readers) {
    this.database = model.database();
    Map<String, List<EntityPersister>> writers = new HashMap<>();
    model
        .factory()
        .getMappingMetamodel()
        .forEachEntityDescriptor(
            entity -> {
              if (model.typeOf(entity) == null) {
                writers
                    .computeIfAbsent(EntityTables.ownTable(entity), table -> new ArrayList<>())
                    .add(entity);
              }
            });
    readers.forEach(
        (type, reader) -> {
          for (FieldMapping.Many many : reader.collections()) {
            if (many.attribute().getCollectionDescriptor().isOneToMany()) {
              EntityPersister member = ((FieldMapping.Reference) many.element()).target();
              add(type, many, member);
              findBackrefs(type, many, member);
            } else {
              writers
                  .getOrDefault(many.key().table(), List.of())
                  .forEach(entity -> add(type, many, entity));
            }
          }
        });
  }

  /** Whether the rows of an entity's hierarchy are those of any such collection. */
  public boolean include(EntityPersister entity) {
    return byRootEntity.containsKey(entity.getRootEntityName());
  }

  /** Whether an entity maps the table of a collection, so that its insert adds an element. */
  public boolean areInsertedBy(EntityPersister entity) {
    return include(entity) && listingsOf(entity).stream().anyMatch(Listing::isMappedTwice);
  }

  /** Whether an update of an entity can change a collection, as by leaving its restriction. */
  boolean areUpdatedBy(EntityPersister entity) {
    return include(entity)
        && listingsOf(entity).stream()
            .anyMatch(
                listing -> listing.isMappedTwice() || listing.collection.restriction() != null);
  }

  /** Where an entity's state holds the ids of owners whose collections its insert adds to. */
  Map<Integer, SmartType> backrefsOf(EntityPersister entity) {
    return backrefs.getOrDefault(entity, Map.of());
  }

  /** The owners that the rows of some entities lead to. This locks those rows. */
  List<RowRef> ownersOf(
      SharedSessionContractImplementor session, EntityPersister entity, List<Object> keys) {
    Set<RowRef> owners = new LinkedHashSet<>();
    for (Listing listing : listingsOf(entity)) {
      KeyColumns owner = listing.collection.key();
      for (List<Object> chunk : Sql.chunks(keys)) {
        Jdbc.query(
            session,
            new Sql("select " + owner.list("m") + " from " + owner.table() + " m where ")
                .add(listing.key.in("m", chunk))
                .add(database.clause(RowLock.UPDATE)),
            row ->
                Optional.ofNullable(owner.read(row, 1, session))
                    .map(listing.ownerType::row)
                    .ifPresent(owners::add));
      }
    }
    return List.copyOf(owners);
  }

  /**
   * The owners that an entity which maps a collection's table is about to write into it.
   *
   * @param id null if the database has yet to generate it
   */
  List<RowRef> ownersIn(
      SharedSessionContractImplementor session,
      EntityPersister entity,
      @Nullable Object id,
      @Nullable Object[] state) {
    Map<String, Object> written = new HashMap<>();
    ModelPart.JdbcValueConsumer collect =
        (index, value, column) ->
            Optional.ofNullable(KeyMapping.toKey(column.getJdbcMapping(), value))
                .ifPresent(
                    key ->
                        written.putIfAbsent(SqlColumn.bare(column.getSelectionExpression()), key));
    if (id != null) {
      entity.getIdentifierMapping().decompose(id, collect, session);
    }
    List<RowRef> owners = new ArrayList<>();
    for (Listing listing : listingsOf(entity)) {
      KeyColumns owner = listing.collection.key();
      for (int i = 0; i < state.length; i++) {
        AttributeMapping attribute = entity.getAttributeMapping(i);
        if (entity.getPropertyInsertability()[i]
            && state[i] != LazyPropertyInitializer.UNFETCHED_PROPERTY
            && !attribute.isPluralAttributeMapping()
            && !Collections.disjoint(
                SqlColumn.bareNames(KeyColumns.of(attribute).names()),
                SqlColumn.bareNames(owner.names()))) {
          attribute.decompose(state[i], collect, session);
        }
      }
      KeyColumns.Lookup lookup = owner.lookup();
      Optional.ofNullable(
              KeyColumns.keyOf(
                  owner.stored().columns().stream()
                      .map(column -> valueFor(column, written))
                      .toList()))
          .flatMap(value -> lookup == null ? Optional.of(value) : lookup.keyFor(session, value))
          .ifPresent(key -> owners.add(listing.ownerType.row(key)));
    }
    return owners;
  }

  /** The entity may map the column with another Java type than the owner's key has. */
  private static @Nullable Object valueFor(SqlColumn column, Map<String, Object> written) {
    Object value = written.get(SqlColumn.bare(column.name()));
    JavaType<?> type = column.mapping().getJdbcJavaType();
    return value == null || type.isInstance(value) ? value : type.fromString(value.toString());
  }

  private List<Listing> listingsOf(EntityPersister entity) {
    return byRootEntity.getOrDefault(entity.getRootEntityName(), List.of());
  }

  private void add(SmartType ownerType, FieldMapping.Many many, EntityPersister entity) {
    byRootEntity
        .computeIfAbsent(entity.getRootEntityName(), absent -> new ArrayList<>())
        .add(new Listing(ownerType, many, EntityTables.keyIn(entity, many.key().table())));
  }

  private void findBackrefs(SmartType ownerType, FieldMapping.Many many, EntityPersister target) {
    for (EntityPersister member : EntityTables.classesOf(target)) {
      member.forEachAttributeMapping(
          attribute -> {
            if (Attributes.isBackref(attribute) && many.key().isSameAs(KeyColumns.of(attribute))) {
              backrefs
                  .computeIfAbsent(member, entity -> new HashMap<>())
                  .put(attribute.getStateArrayPosition(), ownerType);
            }
          });
    }
  }
}
