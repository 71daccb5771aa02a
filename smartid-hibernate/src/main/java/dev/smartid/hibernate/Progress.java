package dev.smartid.hibernate;

/**
 * How far one call of {@link SmartMaintenance} has come. A dry run counts what it would have done.
 *
 * @param step what is counted
 * @param done how many so far in this call
 */
public record Progress(Step step, long done) {
  /** What maintenance counts. */
  public enum Step {
    /**
     * Rows that {@code baseline} or {@code verify} has compared with their history, that {@code
     * purge} has searched for references to, or that {@code undo} has worked out.
     */
    ROWS_CHECKED,
    /**
     * Versions that {@code prune}, {@code purge}, {@code redactHistory}, {@code upgrade} or {@code
     * undo} has looked at.
     */
    VERSIONS_READ,
    /** Versions that {@code prune} has removed. */
    VERSIONS_PRUNED,
    /** Versions that {@code redact} or {@code redactHistory} has rewritten. */
    VERSIONS_REDACTED,
    /** Trashed entities that {@code purge} has found due, or deleted with one that is. */
    ENTITIES_FOUND,
    /** Entities that {@code purge} or {@code erase} has deleted. */
    ENTITIES_REMOVED,
    /** Versions that {@code upgrade} has rewritten. */
    VERSIONS_UPGRADED,
    /** Entities that {@code undo} has edited, removed or restored. */
    ENTITIES_UNDONE
  }
}
