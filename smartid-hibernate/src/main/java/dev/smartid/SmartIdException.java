package dev.smartid;

import java.io.Serial;

/** The root of every exception that this library defines. */
public class SmartIdException extends RuntimeException {
  @Serial private static final long serialVersionUID = 1L;

  /** Reports a failure that has no more specific exception. */
  public SmartIdException(String message) {
    super(message);
  }

  /** Reports a failure that another one caused. */
  public SmartIdException(String message, Throwable cause) {
    super(message, cause);
  }
}
