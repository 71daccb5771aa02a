package dev.smartid.hibernate.internal.retention;

import static java.util.stream.Collectors.toSet;

import dev.smartid.hibernate.Progress;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.jspecify.annotations.Nullable;

/**
 * What the application has asked of maintenance, apart from the operation.
 *
 * @param units every persistence unit, with smart entities or without
 * @param tenant the tenant to connect as, or null for the current one
 */
public record MaintenanceOptions(
    List<SessionFactoryImplementor> units,
    @Nullable Object tenant,
    Set<Flag> flags,
    Consumer<Progress> progress,
    @Nullable String actor,
    @Nullable String reason) {
  /** The options that are either on or off. */
  public enum Flag {
    DRY_RUN,
    CASCADE,
    WITHOUT_FILTERS
  }

  public MaintenanceOptions withUnit(SessionFactoryImplementor unit) {
    return new MaintenanceOptions(
        Stream.concat(units.stream(), Stream.of(unit)).distinct().toList(),
        tenant,
        flags,
        progress,
        actor,
        reason);
  }

  public MaintenanceOptions forTenant(Object other) {
    return new MaintenanceOptions(units, other, flags, progress, actor, reason);
  }

  public MaintenanceOptions with(Flag flag) {
    return new MaintenanceOptions(
        units,
        tenant,
        Stream.concat(flags.stream(), Stream.of(flag)).collect(toSet()),
        progress,
        actor,
        reason);
  }

  public boolean has(Flag flag) {
    return flags.contains(flag);
  }

  public boolean dryRun() {
    return has(Flag.DRY_RUN);
  }

  public MaintenanceOptions onProgress(Consumer<Progress> callback) {
    return new MaintenanceOptions(units, tenant, flags, callback, actor, reason);
  }

  public MaintenanceOptions by(@Nullable String who, @Nullable String why) {
    return new MaintenanceOptions(units, tenant, flags, progress, who, why);
  }
}
