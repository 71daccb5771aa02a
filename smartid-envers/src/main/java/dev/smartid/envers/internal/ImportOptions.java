package dev.smartid.envers.internal;

import dev.smartid.envers.EnversProgress;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the application has asked of an import.
 *
 * @param actorChosen whether it has named the actor's attribute, or said that there is none
 */
public record ImportOptions(
    boolean actorChosen,
    @Nullable String actor,
    @Nullable String reason,
    @Nullable Object tenant,
    boolean dryRun,
    Consumer<EnversProgress> progress) {
  public static final ImportOptions DEFAULTS =
      new ImportOptions(false, null, null, null, false, progress -> {});

  public ImportOptions withActor(@Nullable String attribute) {
    return new ImportOptions(true, attribute, reason, tenant, dryRun, progress);
  }

  public ImportOptions withReason(String attribute) {
    return new ImportOptions(actorChosen, actor, attribute, tenant, dryRun, progress);
  }

  public ImportOptions withTenant(Object other) {
    return new ImportOptions(actorChosen, actor, reason, other, dryRun, progress);
  }

  public ImportOptions asDryRun() {
    return new ImportOptions(actorChosen, actor, reason, tenant, true, progress);
  }

  public ImportOptions withProgress(Consumer<EnversProgress> callback) {
    return new ImportOptions(actorChosen, actor, reason, tenant, dryRun, callback);
  }
}
