package dev.smartid;

import java.io.Serial;

/** A create was refused because a live entity has its id, or its derived key. */
public final class AlreadyExistsException extends SmartIdException {
  @Serial private static final long serialVersionUID = 1L;

  private final SmartId id;

  /** Takes a message that names the id and the way out. */
  public AlreadyExistsException(SmartId id, String message) {
    super(message);
    this.id = id;
  }

  /** Returns the id of the entity that exists. */
  public SmartId id() {
    return id;
  }
}
