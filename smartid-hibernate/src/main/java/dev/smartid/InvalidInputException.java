package dev.smartid;

import java.io.Serial;

/**
 * A call has refused a value of a kind that users supply: an actor, a reason, a search or a sort
 * order.
 */
public final class InvalidInputException extends SmartIdException {
  @Serial private static final long serialVersionUID = 1L;

  /**
   * Creates the exception, with a message that names the cause and can be shown to a client. Any
   * input in it must be shortened.
   */
  public InvalidInputException(String message) {
    super(message);
  }
}
