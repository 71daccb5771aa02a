package dev.smartid.envers.internal;

import dev.smartid.SmartIdException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.envers.boot.internal.EnversService;
import org.hibernate.envers.configuration.Configuration;
import org.hibernate.envers.internal.entities.ComponentDescription;
import org.hibernate.envers.internal.entities.EntitiesConfigurations;
import org.hibernate.envers.internal.entities.RelationDescription;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;

/**
 * Every use of Envers' own classes. Envers maps each audit table as an entity of the persistence
 * unit, so those mappings have the names of all tables and columns, however they are configured.
 */
final class EnversMapping {
  private final SessionFactoryImplementor factory;
  private final Configuration config;
  private final EntitiesConfigurations entities;

  EnversMapping(SessionFactoryImplementor factory) {
    EnversService envers = factory.getServiceRegistry().getService(EnversService.class);
    if (envers == null || !envers.isEnabled() || !envers.isInitialized()) {
      throw new SmartIdException(
          "Envers is not enabled in this persistence unit. Keep it enabled until the import is done. To stop its writes, set hibernate.envers.autoRegisterListeners=false.");
    }
    this.factory = factory;
    this.config = envers.getConfig();
    this.entities = envers.getEntitiesConfigurations();
  }

  boolean isAudited(EntityPersister entity) {
    return entities.isVersioned(entity.getEntityName());
  }

  List<EntityPersister> auditedEntities() {
    List<EntityPersister> all = new ArrayList<>();
    factory.getMappingMetamodel().forEachEntityDescriptor(all::add);
    return all.stream().filter(this::isAudited).distinct().toList();
  }

  /** The mapping of an audited entity's audit tables. */
  EntityPersister auditOf(EntityPersister entity) {
    return named(config.getAuditEntityName(entity.getEntityName()));
  }

  /** The mapping of a collection's audit table, if Envers records it in one. */
  Optional<EntityPersister> auditOf(EntityPersister owner, String path) {
    CollectionPersister collection =
        ((PluralAttributeMapping) owner.findByPath(path)).getCollectionDescriptor();
    if (collection.isOneToMany() && !config.isGenerateRevisionsForCollections()) {
      return Optional.empty(); // Envers has the table, and never writes to it
    }
    String property = path.replace('.', '_');
    return Optional.ofNullable(entities.getRelationDescription(owner.getEntityName(), property))
        .map(RelationDescription::getAuditMiddleEntityName)
        .or(
            () ->
                Optional.ofNullable(
                        entities.getComponentDescription(owner.getEntityName(), property))
                    .map(ComponentDescription::getAuditMiddleEntityName))
        .map(this::named);
  }

  EntityPersister revisionEntity() {
    return named(config.getRevisionInfo().getRevisionInfoEntityName());
  }

  /** The revision entity's attribute for the time. */
  String timestampAttribute() {
    return config.getRevisionInfo().getRevisionInfoTimestampData().getName();
  }

  /** An audit table's attribute for the revision. */
  String revisionAttribute() {
    return config.getRevisionFieldName();
  }

  /** An audit table's attribute for the {@code RevisionType}. */
  String revisionTypeAttribute() {
    return config.getRevisionTypePropertyName();
  }

  boolean storesDataAtDelete() {
    return config.isStoreDataAtDelete();
  }

  private EntityPersister named(String entityName) {
    return factory.getMappingMetamodel().getEntityDescriptor(entityName);
  }
}
