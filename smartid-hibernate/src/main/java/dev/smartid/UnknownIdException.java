package dev.smartid;

import java.io.Serial;

/** No entity has this id, live or trashed, and the call cannot do its work without one. */
public final class UnknownIdException extends SmartIdException {
  @Serial private static final long serialVersionUID = 1L;

  private final SmartId id;

  /** Creates the exception, with a message that names the id and the remedy. */
  public UnknownIdException(SmartId id, String message) {
    super(message);
    this.id = id;
  }

  /** Returns the id that no entity has. */
  public SmartId id() {
    return id;
  }
}
