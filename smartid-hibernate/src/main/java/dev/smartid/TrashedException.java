package dev.smartid;

import java.io.Serial;

/** A write was refused because the entity, or one that it needs, is in the trash. */
public final class TrashedException extends SmartIdException {
  @Serial private static final long serialVersionUID = 1L;

  private final SmartId id;

  /** Tells the caller to restore the entity first. */
  public TrashedException(SmartId id) {
    this(id, id + " is in the trash. Call trash().restore(id) before changing it.");
  }

  /** Creates the exception, with a message that names the id and the remedy. */
  public TrashedException(SmartId id, String message) {
    super(message);
    this.id = id;
  }

  /** Returns the id of the entity that is in the trash. */
  public SmartId id() {
    return id;
  }
}
