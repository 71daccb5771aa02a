package dev.smartid.envers;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartIdException;
import dev.smartid.envers.internal.EnversImportRun;
import dev.smartid.envers.internal.ImportOptions;
import jakarta.persistence.EntityManagerFactory;
import java.util.function.Consumer;
import org.hibernate.engine.spi.SessionFactoryImplementor;

/**
 * Imports Envers' audit tables into the history, for each entity that has both {@code @Audited} and
 * {@code @SmartEntity}. It only reads Envers' tables.
 *
 * <p>An instance is immutable: each option returns a new one.
 */
public final class EnversImport {
  private final SessionFactoryImplementor factory;
  private final ImportOptions options;

  private EnversImport(SessionFactoryImplementor factory, ImportOptions options) {
    this.factory = factory;
    this.options = options;
  }

  /** Takes a persistence unit in which Envers is enabled. Its listeners need not be registered. */
  public static EnversImport of(EntityManagerFactory factory) {
    return new EnversImport(
        requireNonNull(factory, "factory must not be null").unwrap(SessionFactoryImplementor.class),
        ImportOptions.DEFAULTS);
  }

  /**
   * Takes each version's actor from an attribute of the revision entity, such as {@code username}
   * or {@code user.login}. The history keeps its first 255 characters.
   */
  public EnversImport withActorFrom(String attribute) {
    return with(options.withActor(requireNonNull(attribute, "attribute must not be null")));
  }

  /**
   * Confirms that the versions get no actor, although the revision entity has attributes of its
   * own.
   */
  public EnversImport withoutActor() {
    return with(options.withActor(null));
  }

  /** Takes each version's reason from such an attribute. The history keeps 2,000 characters. */
  public EnversImport withReasonFrom(String attribute) {
    return with(options.withReason(requireNonNull(attribute, "attribute must not be null")));
  }

  /**
   * Works on the schema or database of a tenant. Tenants that share tables by a {@code @TenantId}
   * are imported together, without this.
   */
  public EnversImport forTenant(Object tenant) {
    return with(options.withTenant(requireNonNull(tenant, "tenant must not be null")));
  }

  /**
   * Reads and encodes everything, and reports what it would import. It writes and locks nothing.
   */
  public EnversImport dryRun() {
    return with(options.asDryRun());
  }

  /**
   * Calls back after each of the import's transactions. An exception from the callback stops the
   * import, as does an interrupt.
   */
  public EnversImport onProgress(Consumer<EnversProgress> callback) {
    return with(options.withProgress(requireNonNull(callback, "callback must not be null")));
  }

  /**
   * Imports, in short transactions of its own, while the application may go on writing. Each entity
   * is imported whole or not at all. After a failure, call it again to do the rest: it adds nothing
   * twice.
   *
   * <p>The versions that an entity already has are kept, and get higher numbers. Its last version
   * then equals its row.
   *
   * @throws SmartIdException before anything is written, if Envers audits no entity with a history,
   *     the actor has not been chosen, or a {@code @TenantId} is not audited; later, if an audit
   *     row has no tenant or fits no entity class
   */
  public EnversImportReport run() {
    return EnversImportRun.run(factory, options);
  }

  private EnversImport with(ImportOptions other) {
    return new EnversImport(factory, other);
  }
}
