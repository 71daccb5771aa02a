package dev.smartid;

import java.io.Serial;

/**
 * The database is in the format of an earlier release, or its upgrade has not finished. The message
 * says what to run. Once that is done, the same factory works without a restart.
 */
public final class UpgradeRequiredException extends SmartIdException {
  @Serial private static final long serialVersionUID = 1L;

  public UpgradeRequiredException(String message) {
    super(message);
  }
}
