package dev.smartid.hibernate.internal.session;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.deletes.RealDeletes;
import dev.smartid.hibernate.internal.feed.Feeds;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.capture.TriggerExport;
import dev.smartid.hibernate.internal.idempotency.DerivedKeys;
import dev.smartid.hibernate.internal.ids.IdRules;
import dev.smartid.hibernate.internal.ids.NewRows;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.retention.MaintainedUnit;
import dev.smartid.hibernate.internal.retention.MaintenanceJob;
import dev.smartid.hibernate.internal.retention.MaintenanceOptions;
import dev.smartid.hibernate.internal.schema.PrimaryKeys;
import dev.smartid.hibernate.internal.transactions.TransactionLocal;
import dev.smartid.hibernate.internal.trash.TrashRecordWriter;
import dev.smartid.hibernate.internal.trash.TrashServices;
import dev.smartid.hibernate.internal.trash.Visibility;
import dev.smartid.hibernate.internal.trash.WriteGuards;
import dev.smartid.hibernate.internal.trash.references.NewReferences;
import dev.smartid.hibernate.internal.upgrade.FormatCheck;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.hibernate.boot.Metadata;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.service.Service;
import org.hibernate.service.spi.SessionFactoryServiceContributor;
import org.hibernate.service.spi.SessionFactoryServiceInitiator;
import org.hibernate.service.spi.SessionFactoryServiceInitiatorContext;
import org.hibernate.service.spi.SessionFactoryServiceRegistryBuilder;
import org.jspecify.annotations.Nullable;

/**
 * The library in one persistence unit. It is a service of the session factory, and lives as long.
 */
public final class SmartRuntime implements Service {
  private final SmartModel model;
  private final FormatCheck format;
  private final TypeRegistration types;
  private final IdRules ids;
  private final DerivedKeys derivedKeys;
  private final HistoryServices history;
  private final TrashServices trash;
  private final WriteGuards guards;
  private final RealDeletes deletes;
  private final MaintainedUnit store;
  private final Feeds feeds;
  private final TransactionLocal<NewRows> newRows;

  private SmartRuntime(SessionFactoryImplementor factory) {
    Settings settings = new Settings(factory.getServiceRegistry());
    SmartModel built =
        new SmartModel(
            factory,
            requireNonNull(factory.getServiceRegistry().requireService(Mapping.class).metadata),
            settings.database());
    model = built;
    format = new FormatCheck(model);
    Instant start = settings.clock().instant();
    types = new TypeRegistration(model, start);
    ids = new IdRules(model);
    derivedKeys = new DerivedKeys(model);
    history =
        new HistoryServices(
            model,
            settings.clock(),
            start,
            settings.upgrades(),
            settings.callbacks(),
            settings.feedEnabled(),
            session -> new TrashRecordWriter(built, session),
            this::beforeWriting);
    feeds =
        new Feeds(history, settings.handlerTransactions(), history.capture().catchUp()::drainWhole);
    PrimaryKeys primaryKeys = new PrimaryKeys(built);
    newRows = new TransactionLocal<>(session -> new NewRows(built, primaryKeys));
    trash =
        new TrashServices(
            model,
            history,
            newRows,
            new NewReferences(
                model,
                (session, rows, missing) -> store().guard().referred(session, rows, missing)));
    guards = new WriteGuards(trash);
    deletes = new RealDeletes(history, trash, derivedKeys.firstCalls());
    store =
        new MaintainedUnit(
            model,
            history,
            derivedKeys.firstCalls(),
            settings.retention(model.metadata()),
            settings.clock());
  }

  /** The runtime of a factory that has smart entities, and whose mapping is complete. */
  public static SmartRuntime of(SessionFactoryImplementor factory) {
    return factory.getServiceRegistry().requireService(SmartRuntime.class);
  }

  /** Whether a factory has smart entities. */
  static boolean isIn(SessionFactoryImplementor factory) {
    return factory.getDefinedFilterNames().contains(Visibility.FILTER);
  }

  /** Like {@link #of}, for a factory that the application hands over. */
  public static SmartRuntime require(SessionFactoryImplementor factory) {
    if (!isIn(factory)) {
      throw new SmartIdException(
          "This persistence unit has no entity with @SmartEntity. Annotate one, and make sure that the unit lists it.");
    }
    return of(factory);
  }

  /**
   * The model of a factory, without types if it has no smart entity. Null if it has no table of the
   * library's either.
   */
  static @Nullable SmartModel modelOf(SessionFactoryImplementor factory) {
    if (isIn(factory)) {
      return of(factory).model();
    }
    Metadata metadata = factory.getServiceRegistry().requireService(Mapping.class).metadata;
    return metadata == null
        ? null
        : new SmartModel(factory, metadata, new Settings(factory.getServiceRegistry()).database());
  }

  /** Keeps the mapping of a factory that is starting, for when its runtime is built. */
  public static void prepare(SessionFactoryImplementor factory, Metadata metadata) {
    factory.getServiceRegistry().requireService(Mapping.class).metadata = metadata;
    TriggerExport.connect(metadata, () -> of(factory).history().capture().triggers().all());
  }

  /**
   * Checks the database's format and registers the types, in a transaction of the library's own.
   * Returns false if that has to wait for the first use.
   */
  boolean checkAndRegister(SharedSessionContractImplementor session) {
    if (!format.requireIfPresent(session)) {
      return false;
    }
    feeds.checkForConsumers(session);
    return types.register(session);
  }

  private void beforeWriting(SharedSessionContractImplementor session) {
    format.require(session);
    feeds.checkForConsumers(session);
    types.registerAfterCommit(session);
  }

  /** Begins maintenance of this unit alone. */
  public MaintenanceJob jobFor(MaintenanceOptions options) {
    beforeMaintenance(options.tenant());
    return new MaintenanceJob(options, List.of(store));
  }

  /** Maintenance must find in the history all that the capture has queued. */
  void beforeMaintenance(@Nullable Object tenant) {
    format.requireFor(tenant);
    history.capture().refuseLeftovers(tenant);
    history.capture().catchUp().drain(tenant);
  }

  FormatCheck format() {
    return format;
  }

  public SmartModel model() {
    return model;
  }

  public IdRules ids() {
    return ids;
  }

  public DerivedKeys derivedKeys() {
    return derivedKeys;
  }

  public HistoryServices history() {
    return history;
  }

  public TrashServices trash() {
    return trash;
  }

  public MaintainedUnit store() {
    return store;
  }

  public Feeds feeds() {
    return feeds;
  }

  public RealDeletes deletes() {
    return deletes;
  }

  public WriteGuards guards() {
    return guards;
  }

  public NewRows newRows(SharedSessionContractImplementor session) {
    return newRows.get(session);
  }

  /** The same, if the session has ever needed them. */
  public @Nullable NewRows existingNewRows(SharedSessionContractImplementor session) {
    return newRows.peek(session);
  }

  /** Offers the services, which Hibernate builds when they are first asked for. */
  public static final class Contributor implements SessionFactoryServiceContributor {
    @Override
    public void contribute(SessionFactoryServiceRegistryBuilder builder) {
      builder.addInitiator(new Initiator<>(Mapping.class, factory -> new Mapping()));
      builder.addInitiator(new Initiator<>(SmartRuntime.class, SmartRuntime::new));
    }
  }

  private static final class Mapping implements Service {
    volatile @Nullable Metadata metadata;
  }

  private record Initiator<S extends Service>(
      Class<S> getServiceInitiated, Function<SessionFactoryImplementor, S> build)
      implements SessionFactoryServiceInitiator<S> {
    @Override
    public S initiateService(SessionFactoryServiceInitiatorContext context) {
      return build.apply(context.getSessionFactory());
    }
  }
}
