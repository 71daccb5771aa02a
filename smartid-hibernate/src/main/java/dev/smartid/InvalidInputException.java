package dev.smartid;

import java.io.Serial;

/** A call cannot take a value of a kind that users supply: an actor, a reason or a sort order. */
public final class InvalidInputException extends SmartIdException {
  @Serial private static final long serialVersionUID = 1L;

  /** Takes a message that names the cause and suits a client, with any input cut short. */
  public InvalidInputException(String message) {
    super(message);
  }
}
