package dev.smartid.hibernate.internal.session;

import dev.smartid.hibernate.internal.history.Versions;
import dev.smartid.hibernate.internal.ids.IdRules;
import dev.smartid.hibernate.internal.ids.NewRows;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.sql.TransactionLocal;
import dev.smartid.hibernate.internal.trash.Trashing;
import dev.smartid.hibernate.internal.trash.WriteGuards;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.service.Service;
import org.hibernate.service.spi.SessionFactoryServiceContributor;
import org.hibernate.service.spi.SessionFactoryServiceInitiator;
import org.hibernate.service.spi.SessionFactoryServiceInitiatorContext;
import org.hibernate.service.spi.SessionFactoryServiceRegistryBuilder;

/**
 * The library in one persistence unit. It is a service of the session factory, and lives as long.
 */
public final class SmartRuntime implements Service {
  private final transient SmartModel model;
  private final transient IdRules ids;
  private final transient Versions versions;
  private final transient Trashing trashing;
  private final transient WriteGuards guards;
  private final transient TransactionLocal<NewRows> newRows;

  private SmartRuntime(SessionFactoryImplementor factory) {
    Settings settings = new Settings(factory.getServiceRegistry());
    SmartModel built = new SmartModel(factory, settings.flavor());
    model = built;
    ids = new IdRules(model);
    versions = new Versions(model, settings.clock());
    trashing = new Trashing(model, versions);
    guards = new WriteGuards(model);
    newRows = new TransactionLocal<>(session -> new NewRows(built));
  }

  /** The runtime of a factory that has smart entities, and whose mapping is complete. */
  public static SmartRuntime of(SessionFactoryImplementor factory) {
    return factory.getServiceRegistry().requireService(SmartRuntime.class);
  }

  public SmartModel model() {
    return model;
  }

  public IdRules ids() {
    return ids;
  }

  public Versions versions() {
    return versions;
  }

  public Trashing trashing() {
    return trashing;
  }

  public WriteGuards guards() {
    return guards;
  }

  public NewRows newRows(SharedSessionContractImplementor session) {
    return newRows.get(session);
  }

  /** Offers the service, which Hibernate builds when it is first asked for. */
  public static final class Contributor
      implements SessionFactoryServiceContributor, SessionFactoryServiceInitiator<SmartRuntime> {
    @Override
    public void contribute(SessionFactoryServiceRegistryBuilder builder) {
      builder.addInitiator(this);
    }

    @Override
    public Class<SmartRuntime> getServiceInitiated() {
      return SmartRuntime.class;
    }

    @Override
    public SmartRuntime initiateService(SessionFactoryServiceInitiatorContext context) {
      return new SmartRuntime(context.getSessionFactory());
    }
  }
}
