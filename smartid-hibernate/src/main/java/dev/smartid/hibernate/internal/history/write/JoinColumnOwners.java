package dev.smartid.hibernate.internal.history.write;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.orm.Attributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;

/**
 * The collections that an owner's versions list, although their join column is in the members' own
 * rows. A write to such a member, smart or plain, can change the owner's state.
 */
public final class JoinColumnOwners {

  private final Database database;
  private final Map<String, List<JoinColumn>> byMemberRoot = new HashMap<>();
  private final Map<EntityPersister, Map<Integer, SmartType>> backrefs = new HashMap<>();

  private record JoinColumn(SmartType ownerType, FieldMapping.Many collection, KeyColumns member) {}

  public JoinColumnOwners(SmartModel model, Map<SmartType, RowReader> readers) {
    this.database = model.database();
    readers.forEach(
        (type, reader) ->
            reader.collections().stream()
                .filter(many -> many.attribute().getCollectionDescriptor().isOneToMany())
                .forEach(many -> add(type, many)));
  }

  /** Where an entity's state holds the ids of owners whose collections its insert adds to. */
  Map<Integer, SmartType> backrefsOf(EntityPersister entity) {
    return backrefs.getOrDefault(entity, Map.of());
  }

  /** Whether any such collection has members of an entity's hierarchy. */
  public boolean areIn(EntityPersister entity) {
    return byMemberRoot.containsKey(entity.getRootEntityName());
  }

  /** Whether an update of an entity can move it into or out of a collection's restriction. */
  boolean restrict(EntityPersister entity) {
    return areIn(entity) && in(entity).anyMatch(column -> column.collection.restriction() != null);
  }

  /** The owners that the rows of some members lead to. This locks those rows. */
  List<RowRef> ownersOf(
      SharedSessionContractImplementor session, EntityPersister entity, List<Object> keys) {
    Set<RowRef> owners = new LinkedHashSet<>();
    for (JoinColumn column : in(entity).toList()) {
      KeyColumns owner = column.collection.key();
      for (List<Object> chunk : Sql.chunks(keys)) {
        Jdbc.query(
            session,
            new Sql(
                    "select "
                        + owner.list("m")
                        + " from "
                        + owner.table()
                        + " m"
                        + database.primaryKeyHint()
                        + " where ")
                .add(column.member.in("m", chunk))
                .add(database.clause(RowLock.UPDATE)),
            row ->
                Optional.ofNullable(owner.read(row, 1, session))
                    .map(column.ownerType::row)
                    .ifPresent(owners::add));
      }
    }
    return List.copyOf(owners);
  }

  private Stream<JoinColumn> in(EntityPersister entity) {
    return byMemberRoot.getOrDefault(entity.getRootEntityName(), List.of()).stream();
  }

  private void add(SmartType ownerType, FieldMapping.Many many) {
    EntityPersister target = ((FieldMapping.Reference) many.element()).target();
    byMemberRoot
        .computeIfAbsent(target.getRootEntityName(), absent -> new ArrayList<>())
        .add(new JoinColumn(ownerType, many, EntityTables.keyIn(target, many.key().table())));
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
