package dev.smartid.hibernate.internal.retention;

import dev.smartid.hibernate.Progress;
import java.util.List;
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
public record Options(
    List<SessionFactoryImplementor> units,
    @Nullable Object tenant,
    boolean dryRun,
    Consumer<Progress> progress,
    @Nullable String actor,
    @Nullable String reason) {
  public Options withUnit(SessionFactoryImplementor unit) {
    return new Options(
        Stream.concat(units.stream(), Stream.of(unit)).distinct().toList(),
        tenant,
        dryRun,
        progress,
        actor,
        reason);
  }

  public Options forTenant(Object other) {
    return new Options(units, other, dryRun, progress, actor, reason);
  }

  public Options dry() {
    return new Options(units, tenant, true, progress, actor, reason);
  }

  public Options onProgress(Consumer<Progress> callback) {
    return new Options(units, tenant, dryRun, callback, actor, reason);
  }

  public Options by(@Nullable String who, @Nullable String why) {
    return new Options(units, tenant, dryRun, progress, who, why);
  }
}
