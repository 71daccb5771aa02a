package dev.smartid.spring.internal.idempotency;

import dev.smartid.hibernate.internal.bridge.SpringBridge;
import org.hibernate.boot.ResourceStreamLocator;
import org.hibernate.boot.spi.AdditionalMappingContributions;
import org.hibernate.boot.spi.AdditionalMappingContributor;
import org.hibernate.boot.spi.InFlightMetadataCollector;
import org.hibernate.boot.spi.MetadataBuildingContext;
import org.hibernate.engine.config.spi.ConfigurationService;
import org.hibernate.engine.config.spi.StandardConverters;
import org.hibernate.service.ServiceRegistry;

/**
 * Adds the table of stored responses to the persistence units that an {@code @Idempotent} handler
 * uses.
 */
public final class RequestTableContributor implements AdditionalMappingContributor {
  static final String SETTING = "smartid.idempotency.table";

  @Override
  public void contribute(
      AdditionalMappingContributions contributions,
      InFlightMetadataCollector metadata,
      ResourceStreamLocator resources,
      MetadataBuildingContext context) {
    if (isOn(context.getBootstrapContext().getServiceRegistry())) {
      SpringBridge.addRequestTable(context);
    }
  }

  private static boolean isOn(ServiceRegistry services) {
    return Boolean.TRUE.equals(
        services
            .requireService(ConfigurationService.class)
            .getSetting(SETTING, StandardConverters.BOOLEAN));
  }
}
