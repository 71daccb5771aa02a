package dev.smartid.hibernate.internal.session;

import dev.smartid.hibernate.internal.history.TrashRules;
import dev.smartid.hibernate.internal.trash.DefaultTrashRules;
import org.hibernate.service.spi.SessionFactoryServiceContributor;
import org.hibernate.service.spi.SessionFactoryServiceInitiator;
import org.hibernate.service.spi.SessionFactoryServiceInitiatorContext;
import org.hibernate.service.spi.SessionFactoryServiceRegistryBuilder;

/** Offers a session factory its {@link TrashRules}. */
public final class TrashRulesContributor
    implements SessionFactoryServiceContributor, SessionFactoryServiceInitiator<TrashRules> {
  @Override
  public void contribute(SessionFactoryServiceRegistryBuilder builder) {
    builder.addInitiator(this);
  }

  @Override
  public Class<TrashRules> getServiceInitiated() {
    return TrashRules.class;
  }

  @Override
  public TrashRules initiateService(SessionFactoryServiceInitiatorContext context) {
    return new DefaultTrashRules(SmartRuntime.of(context.getSessionFactory()).trashing());
  }
}
