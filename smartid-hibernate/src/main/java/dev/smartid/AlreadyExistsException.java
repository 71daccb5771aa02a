package dev.smartid;

import java.io.Serial;

/** A create was refused because a live entity has its id, or its derived key. */
public final class AlreadyExistsException extends SmartIdException {
  @Serial private static final long serialVersionUID = 1L;

  private final SmartId id;

  /** Creates the exception, with a message that names the id and the remedy. */
  public AlreadyExistsException(SmartId id, String message) {
    super(message);
    this.id = id;
  }

  /** Returns the id of the entity that exists. */
  public SmartId id() {
    return id;
  }
}
