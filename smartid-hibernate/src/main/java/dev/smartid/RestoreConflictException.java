package dev.smartid;

import java.io.Serial;

/** A restore was refused because another entity stands in its way. Nothing was restored. */
public final class RestoreConflictException extends SmartIdException {
  @Serial private static final long serialVersionUID = 1L;

  private final SmartId id;
  private final SmartId blocker;

  /** Takes a message that names both ids and the way out. */
  public RestoreConflictException(SmartId id, SmartId blocker, String message) {
    super(message);
    this.id = id;
    this.blocker = blocker;
  }

  /** Returns the id of the entity that could not be restored. */
  public SmartId id() {
    return id;
  }

  /**
   * Returns the id of the entity in the way: a live one that took a unique value, or a trashed one
   * that must be restored first.
   */
  public SmartId blocker() {
    return blocker;
  }
}
