package dev.smartid.hibernate.internal.upgrade;

import dev.smartid.UpgradeRequiredException;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.Tenants;
import dev.smartid.hibernate.internal.upgrade.OldSchema.Stage;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.hibernate.StatelessSession;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Refuses to use a database that is not upgraded. It asks the database each time until that has
 * passed, and never again.
 */
public final class FormatCheck {
  private static final String SETTING = " Or start with smartid.schema.upgrade=true.";

  private final SmartModel model;
  private final Set<Object> passed = ConcurrentHashMap.newKeySet();

  public FormatCheck(SmartModel model) {
    this.model = model;
  }

  /** Throws {@link UpgradeRequiredException} unless the session's database can be used. */
  public void require(SharedSessionContractImplementor session) {
    Object database = Tenants.databaseOf(session);
    if (!passed.contains(database)) {
      requireUsable(new OldSchema(model, session).stage());
      passed.add(database);
    }
  }

  /** The same for a tenant's database, or with null the current one, in a session of its own. */
  public void requireFor(@Nullable Object tenant) {
    try (StatelessSession session = Tenants.openFor(model.factory(), tenant)) {
      require((SharedSessionContractImplementor) session);
    }
  }

  /** Like {@link #require}, for a database whose history table a migration may yet create. */
  public boolean requireIfPresent(SharedSessionContractImplementor session) {
    Stage stage = new OldSchema(model, session).stage();
    requireUsable(stage);
    if (stage == Stage.NO_HISTORY) {
      return false;
    }
    passed.add(Tenants.databaseOf(session));
    return true;
  }

  private void requireUsable(Stage stage) {
    String alternative =
        model.factory().getSessionFactoryOptions().isMultiTenancyEnabled()
            ? " Do so for each tenant, with forTenant."
            : SETTING;
    if (stage == Stage.NEEDS_DDL) {
      throw new UpgradeRequiredException(
          "The database is in the format of SmartId 0.1.0. Run the statements of SmartMaintenance.missingDdl(), and then call SmartMaintenance.upgrade()."
              + alternative);
    }
    if (stage == Stage.NEEDS_REWRITE) {
      throw new UpgradeRequiredException(
          "The database still has versions in the format of SmartId 0.1.0. Call SmartMaintenance.upgrade(), or wait until it has finished."
              + alternative);
    }
  }
}
