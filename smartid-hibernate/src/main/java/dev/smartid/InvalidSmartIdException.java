package dev.smartid;

import java.io.Serial;

/** A text is not an id, parts do not make one, or an id does not fit where it was used. */
public final class InvalidSmartIdException extends SmartIdException {
  @Serial private static final long serialVersionUID = 1L;

  /**
   * Creates the exception, with a message that names the cause. Any untrusted input in it must be
   * shortened.
   */
  public InvalidSmartIdException(String message) {
    super(message);
  }
}
