package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.ids.SmartIdJavaType;
import org.hibernate.boot.model.TypeContributions;
import org.hibernate.boot.model.TypeContributor;
import org.hibernate.service.ServiceRegistry;
import org.hibernate.type.SqlTypes;
import org.hibernate.type.internal.NamedBasicTypeImpl;
import org.hibernate.type.spi.TypeConfiguration;

/** Makes {@link SmartId} a basic type, in mappings and as a query parameter. */
public final class SmartIdTypeContributor implements TypeContributor {
  @Override
  public void contribute(TypeContributions contributions, ServiceRegistry services) {
    SmartIdJavaType javaType = new SmartIdJavaType();
    TypeConfiguration types = contributions.getTypeConfiguration();
    contributions.contributeJavaType(javaType);
    // Envers looks the type of an audited field up by its name.
    types
        .getBasicTypeRegistry()
        .register(
            new NamedBasicTypeImpl<>(
                javaType,
                types.getJdbcTypeRegistry().getDescriptor(SqlTypes.VARCHAR),
                SmartId.class.getName()),
            SmartId.class.getName());
  }
}
