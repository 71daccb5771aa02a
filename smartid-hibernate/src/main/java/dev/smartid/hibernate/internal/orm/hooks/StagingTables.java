package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.hibernate.internal.mapping.HiddenProperty;
import java.util.Map;
import org.hibernate.boot.registry.StandardServiceInitiator;
import org.hibernate.metamodel.mapping.EntityMappingType;
import org.hibernate.metamodel.mapping.internal.MappingModelCreationProcess;
import org.hibernate.query.sqm.mutation.internal.SqmMultiTableMutationStrategyProviderStandard;
import org.hibernate.query.sqm.mutation.spi.SqmMultiTableInsertStrategy;
import org.hibernate.query.sqm.mutation.spi.SqmMultiTableMutationStrategyProvider;
import org.hibernate.service.spi.ServiceRegistryImplementor;

/** Has Hibernate include the hidden columns in the staging tables that it uses for bulk inserts. */
final class StagingTables
    implements StandardServiceInitiator<SqmMultiTableMutationStrategyProvider> {
  @Override
  public Class<SqmMultiTableMutationStrategyProvider> getServiceInitiated() {
    return SqmMultiTableMutationStrategyProvider.class;
  }

  @Override
  public SqmMultiTableMutationStrategyProvider initiateService(
      Map<String, Object> settings, ServiceRegistryImplementor registry) {
    return new SqmMultiTableMutationStrategyProviderStandard() {
      @Override
      public SqmMultiTableInsertStrategy createInsertStrategy(
          EntityMappingType entity, MappingModelCreationProcess process) {
        return HiddenProperty.whileOrdinary(
            process.getCreationContext().getBootModel().getEntityBinding(entity.getEntityName()),
            () -> super.createInsertStrategy(entity, process));
      }
    };
  }
}
