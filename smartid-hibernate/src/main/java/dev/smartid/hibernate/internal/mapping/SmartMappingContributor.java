package dev.smartid.hibernate.internal.mapping;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.model.Declaration;
import dev.smartid.hibernate.internal.orm.CommitDetector;
import dev.smartid.hibernate.internal.session.Settings;
import dev.smartid.hibernate.internal.trash.Visibility;
import java.util.List;
import java.util.Map;
import org.hibernate.boot.ResourceStreamLocator;
import org.hibernate.boot.spi.AdditionalMappingContributions;
import org.hibernate.boot.spi.AdditionalMappingContributor;
import org.hibernate.boot.spi.InFlightMetadataCollector;
import org.hibernate.boot.spi.MetadataBuildingContext;
import org.hibernate.engine.spi.FilterDefinition;
import org.hibernate.mapping.Column;
import org.hibernate.mapping.RootClass;
import org.hibernate.resource.transaction.spi.TransactionCoordinatorBuilder;
import org.hibernate.service.ServiceRegistry;

/**
 * The library's first step in a persistence unit. With no smart entity and no id column, it does
 * nothing.
 */
public final class SmartMappingContributor implements AdditionalMappingContributor {
  @Override
  public void contribute(
      AdditionalMappingContributions contributions,
      InFlightMetadataCollector metadata,
      ResourceStreamLocator resources,
      MetadataBuildingContext context) {
    ServiceRegistry services = context.getBootstrapContext().getServiceRegistry();
    Settings settings = new Settings(services);
    Faults faults = new Faults();
    if (metadata.getEntityBindings().stream().anyMatch(BootModel::isSmart)) {
      faults.collect(
          () -> {
            if (settings.tagsEnabled()) {
              TagEntities.addTo(context, settings.database(), faults);
            }
            return settings;
          });
    }
    List<RootClass> roots =
        metadata.getEntityBindings().stream()
            .filter(entity -> entity instanceof RootClass && BootModel.isSmart(entity))
            .map(RootClass.class::cast)
            .toList();
    List<Column> idColumns = IdColumns.find(metadata);

    new EntityChecks(metadata, faults).check();
    settings.retention(metadata).faults().forEach(faults::add);
    if (roots.isEmpty() && idColumns.isEmpty()) {
      faults.throwIfAny();
      return;
    }

    faults.collect(roots.isEmpty() ? settings::database : settings::checkedDatabase);
    faults.collect(settings::clock);
    faults.collect(settings::upgrades);
    faults.collect(settings::upgradesSchema);
    faults.collect(settings::captureEnabled);
    faults.collect(settings::callbacks);
    faults.collect(settings::feedEnabled);
    if (!roots.isEmpty()
        && CommitDetector.isUnknownJta(
            services.requireService(TransactionCoordinatorBuilder.class))) {
      faults.add(
          "The persistence unit",
          "has a JTA transaction coordinator that is not Hibernate's own. Set hibernate.transaction.coordinator_class to jta.");
    }
    faults.throwIfAny();

    IdColumns.define(idColumns, settings.database());
    if (!roots.isEmpty()) {
      roots.forEach(root -> HiddenProperty.addTo(root, context));
      roots.stream()
          .filter(BootModel::hasTrash)
          .forEach(root -> UniqueConstraints.widen(root, context));
      roots.stream()
          .filter(root -> requireNonNull(Declaration.of(root)).isLink())
          .forEach(root -> LinkColumns.addTo(root, context, settings.database()));
      HistorySchema.addTo(context, settings.database());
      HistoryPartsSchema.addTo(context, settings.database());
      TrashSchema.addTo(context, settings.database());
      ErasureSchema.addTo(context, settings.database());
      TypeSchema.addTo(context, settings.database());
      ChangeAttributeSchema.addTo(context, settings.database());
      OnceSchema.addTo(roots, context, settings.database());

      if (settings.captureEnabled()) {
        CaptureSchema.addTo(context, settings.database());
      }

      if (settings.feedEnabled()) {
        FeedSchema.addTo(context, settings.database());
      }

      metadata.addFilterDefinition(new FilterDefinition(Visibility.FILTER, "", Map.of()));
    }
  }
}
