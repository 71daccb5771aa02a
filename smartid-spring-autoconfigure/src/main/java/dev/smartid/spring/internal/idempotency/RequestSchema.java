package dev.smartid.spring.internal.idempotency;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.mapping.OwnTable;
import dev.smartid.hibernate.internal.session.Settings;
import java.time.Instant;
import org.hibernate.boot.ResourceStreamLocator;
import org.hibernate.boot.spi.AdditionalMappingContributions;
import org.hibernate.boot.spi.AdditionalMappingContributor;
import org.hibernate.boot.spi.InFlightMetadataCollector;
import org.hibernate.boot.spi.MetadataBuildingContext;
import org.hibernate.engine.config.spi.ConfigurationService;
import org.hibernate.engine.config.spi.StandardConverters;
import org.hibernate.mapping.Column;
import org.hibernate.service.ServiceRegistry;

/** Adds the table of stored responses to the units that an {@code @Idempotent} handler uses. */
public final class RequestSchema implements AdditionalMappingContributor {
  static final String SETTING = "smartid.idempotency.table";
  static final String TABLE = "smartid_request";

  @Override
  public void contribute(
      AdditionalMappingContributions contributions,
      InFlightMetadataCollector metadata,
      ResourceStreamLocator resources,
      MetadataBuildingContext context) {
    ServiceRegistry services = context.getBootstrapContext().getServiceRegistry();
    if (!isOn(services)) {
      return;
    }
    Database database = new Settings(services).database();
    OwnTable table = new OwnTable(context, database, TABLE);
    table.primaryKey(OwnTable.required(table.ascii("request_key", Digest.LENGTH)));
    OwnTable.required(table.ascii("fingerprint", Digest.LENGTH));
    Column expiry =
        OwnTable.required(table.column("expires_at", Instant.class, database.timeType()));
    table.column("status", Integer.class, null);
    table.column("headers", String.class, database.documentType());
    table.column("body", byte[].class, database.binaryType());
    table.index("expiry", expiry);
  }

  private static boolean isOn(ServiceRegistry services) {
    return Boolean.TRUE.equals(
        services
            .requireService(ConfigurationService.class)
            .getSetting(SETTING, StandardConverters.BOOLEAN));
  }
}
