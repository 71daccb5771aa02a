package dev.smartid.hibernate.internal.retention;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.UnknownIdException;
import dev.smartid.hibernate.Progress;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.feed.Sequencer;
import dev.smartid.hibernate.internal.history.write.Journal;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.model.Tenants;
import dev.smartid.hibernate.internal.support.Causes;
import java.util.Collection;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** One call of maintenance: its persistence units, its short transactions and its progress. */
public final class MaintenanceJob {
  private static final int ATTEMPTS = 5;

  private final MaintenanceOptions options;
  private final Map<SessionFactoryImplementor, MaintainedUnit> units = new LinkedHashMap<>();
  private final Map<Progress.Step, Long> done = new EnumMap<>(Progress.Step.class);
  private boolean skippedHidden;

  /** Takes those of the units that have smart entities. */
  public MaintenanceJob(MaintenanceOptions options, List<MaintainedUnit> units) {
    this.options = options;
    units.forEach(unit -> this.units.put(unit.factory(), unit));
  }

  public MaintenanceOptions options() {
    return options;
  }

  Collection<MaintainedUnit> units() {
    return units.values();
  }

  @Nullable MaintainedUnit unitOf(SessionFactoryImplementor factory) {
    return units.get(factory);
  }

  MaintainedUnit unitOf(SmartType type) {
    return requireNonNull(unitOf(type.persister().getFactory()));
  }

  /**
   * The type of a name, in whichever unit has it.
   *
   * @throws SmartIdException if several have, as one id can then name different entities
   */
  Optional<SmartType> typeNamed(String name) {
    List<SmartType> types = types().stream().filter(type -> type.name().equals(name)).toList();
    if (types.size() > 1) {
      throw new SmartIdException(
          "Several persistence units have the type '%s'. Call SmartMaintenance.of(..) with the one that is meant, and do not add the others with withUnit(..)."
              .formatted(name));
    }
    return types.stream().findFirst();
  }

  List<SmartType> types() {
    return units().stream().flatMap(unit -> unit.model().types().stream()).toList();
  }

  /** The end of a message about a type that is unknown. */
  String knownTypes() {
    return types().stream()
        .map(SmartType::name)
        .distinct()
        .collect(joining(", ", "Known types: ", "."));
  }

  UnknownIdException unknownType(SmartId id) {
    return new UnknownIdException(
        id, "No entity can have the id %s. %s".formatted(id, knownTypes()));
  }

  /** Refuses to work for one tenant where the operation would take the data of all. */
  public void requireWholeTables(String operation) {
    if (tenant() != null
        && types().stream().anyMatch(type -> type.tenant() != null)
        && options.units().stream()
            .noneMatch(factory -> factory.getSessionFactoryOptions().isMultiTenancyEnabled())) {
      throw new SmartIdException(
          "%s() covers every tenant of a @TenantId column. Call it without forTenant."
              .formatted(operation));
    }
  }

  /** Notes that a filter or row-level security has kept entities from this job. */
  void noteHidden() {
    skippedHidden = true;
  }

  boolean hasSkippedHidden() {
    return skippedHidden;
  }

  /** The rows that an id means to a unit: its own, or else that of any other unit with the type. */
  List<RowRef> rowsOf(SmartId id, SessionFactoryImplementor reader) {
    MaintainedUnit own = unitOf(reader);
    Optional<RowRef> row = own == null ? Optional.empty() : own.model().rowOf(id);
    return row.isPresent()
        ? List.of(row.get())
        : units().stream().flatMap(unit -> unit.model().rowOf(id).stream()).toList();
  }

  /** The tenant that the application has named, as the history stores it. */
  @Nullable String tenant() {
    return Objects.toString(options.tenant(), null);
  }

  /** Whether a call for one tenant may touch what is stored under a tenant. */
  boolean covers(String tenant) {
    return tenant() == null || tenant.equals(Tenants.SHARED) || tenant.equals(tenant());
  }

  /** What to lock rows with before changing them. */
  RowLock lock() {
    return options.dryRun() ? RowLock.NONE : RowLock.EXCLUSIVE;
  }

  /** Runs work in one transaction for each unit that it uses, at the connection's own isolation. */
  <T> T read(Function<MaintenanceSessions, T> work) {
    return run(work, false);
  }

  /**
   * Runs work that removes data. It sees what others commit meanwhile, runs again if it loses a
   * deadlock, and in a dry run is rolled back.
   */
  <T> T write(Function<MaintenanceSessions, T> work) {
    return repeatingDeadlocks(() -> run(work, true));
  }

  /** Runs a whole transaction, and again if it loses a deadlock. */
  public <T> T repeatingDeadlocks(Supplier<T> transaction) {
    return Causes.repeatingDeadlocks(ATTEMPTS, transaction);
  }

  /** Like {@link #write}, for work on one unit. */
  public <T> T writeIn(
      SessionFactoryImplementor factory, Function<SharedSessionContractImplementor, T> work) {
    return write(sessions -> work.apply(sessions.of(factory)));
  }

  /** Deletes the large objects that removals have released, also those of a call that stopped. */
  void deleteLargeObjects() {
    for (MaintainedUnit unit : units()) {
      boolean more = !options.dryRun() && unit.largeObjects().areUsed();
      while (more) {
        more = write(sessions -> unit.largeObjects().deleteReleased(sessions.of(unit.factory())));
      }
    }
  }

  /**
   * Deletes the entries of the change feed that no consumer needs, as there may be none to do it.
   */
  void trimFeeds() {
    for (MaintainedUnit unit : units()) {
      boolean more = !options.dryRun() && unit.history().feed().isEnabled();
      while (more) {
        more = writeIn(unit.factory(), session -> Sequencer.step(unit.history(), session));
      }
    }
  }

  /** Reports progress. No transaction may be open, as the callback is the application's. */
  public void advance(Progress.Step step, long count) {
    options.progress().accept(new Progress(step, done.merge(step, count, Long::sum)));
  }

  long done(Progress.Step step) {
    return done.getOrDefault(step, 0L);
  }

  /** Has a new transaction see what others commit meanwhile, and gives it the actor and reason. */
  public void beginWriting(SharedSessionContractImplementor session) {
    MaintainedUnit unit = unitOf(session.getFactory());
    if (unit != null) {
      unit.model().database().useReadCommitted(session);
      Journal journal = unit.history().journal(session);
      Optional.ofNullable(options.actor()).ifPresent(journal::actor);
      Optional.ofNullable(options.reason()).ifPresent(journal::reason);
    }
  }

  /** For the start of each transaction. */
  public static void checkNotInterrupted() {
    if (Thread.currentThread().isInterrupted()) {
      throw new SmartIdException(
          "Maintenance was interrupted between two transactions. Run it again to do the rest.");
    }
  }

  private <T> T run(Function<MaintenanceSessions, T> work, boolean writing) {
    checkNotInterrupted();
    MaintenanceSessions sessions = new MaintenanceSessions(this, writing);
    T result;
    try (sessions) {
      result = work.apply(sessions);
      if (writing && options.dryRun()) {
        return result;
      }
      sessions.commit();
    }
    sessions.followUp();
    return result;
  }
}
