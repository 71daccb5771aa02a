package dev.smartid;

import java.io.Serial;

/**
 * A restore or revert was refused because it conflicts with another entity. Nothing has changed.
 */
public final class RestoreConflictException extends SmartIdException {
  @Serial private static final long serialVersionUID = 1L;

  private final SmartId id;
  private final SmartId blocker;

  /** Creates the exception, with a message that names both ids and the remedy. */
  public RestoreConflictException(SmartId id, SmartId blocker, String message) {
    super(message);
    this.id = id;
    this.blocker = blocker;
  }

  /** Returns the id of the entity that could not be restored or reverted. */
  public SmartId id() {
    return id;
  }

  /**
   * Returns the id of the conflicting entity: a live one that has a unique value, or a trashed one
   * that must be restored first. If the session may not see that entity, it is the id of the one
   * whose value is taken.
   */
  public SmartId blocker() {
    return blocker;
  }
}
