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
 *
 * <h2>Order and times</h2>
 *
 * <p>Revision numbers give the order, as they do for {@code AuditReader}. If several nodes took
 * them in blocks from one sequence, that is not the order of the commits, and the import adjusts
 * the times to fit it. Equal timestamps are spaced a microsecond apart. Where timestamps are out of
 * order, as many revisions as possible keep their time, and the others move next to a neighbour. A
 * last revision that is dated in the future is refused. A {@code LocalDateTime} is read in the
 * JVM's time zone, as Envers reads it.
 *
 * <h2>What Envers has not recorded</h2>
 *
 * <ul>
 *   <li>Imported versions lack the fields that are not audited or are read-only, the
 *       {@code @Version} value unless Envers audits it, and, under {@code
 *       revision_on_collection_change=false}, a one-to-many with a join column.
 *   <li>The history of a row that is older than Envers begins with a {@code CHANGED} version. Its
 *       imported versions lack its collections, of which Envers knows only the changes.
 *   <li>A row that is gone without a {@code DEL} revision gets a {@code DELETED} version without an
 *       actor, dated at the import.
 *   <li>If a {@code @TenantId} is not audited, or is null in an {@code ADD} revision, the import is
 *       refused. Audit the field, and fill its column.
 * </ul>
 *
 * <h2>Entities that already have versions</h2>
 *
 * <p>A transaction that both have recorded counts once, as the library's version. Revisions fill
 * only the gaps: before an entity's first version, before each baseline, while it was deleted, and
 * after a last version that differs from the row. So a change that an old node made during a
 * rolling deploy gets its author, and a baseline that only repeats the revision before it is
 * dropped. A value that such a node changed and changed back between two of the library's versions
 * leaves no gap, and is not imported.
 *
 * <h2>Locks and memory</h2>
 *
 * <p>Each transaction locks up to 500 entities as a writer would. Under PostgreSQL's repeatable
 * read, a transaction that began before an entity was imported fails if it writes that entity, as
 * it does beside {@code baseline()}. The revisions' times are kept in a temporary file, so memory
 * grows only by 8 bytes for each revision of the entity that is being imported.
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
   *     row has no tenant or fits no entity class; instead of adding a version, if the database's
   *     change feed has a consumer
   */
  public EnversImportReport run() {
    return EnversImportRun.run(factory, options);
  }

  private EnversImport with(ImportOptions other) {
    return new EnversImport(factory, other);
  }
}
