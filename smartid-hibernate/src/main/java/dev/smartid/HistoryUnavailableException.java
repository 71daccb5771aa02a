package dev.smartid;

import java.io.Serial;

/** An entity's history does not cover the time or version that was asked for. */
public final class HistoryUnavailableException extends SmartIdException {
  @Serial private static final long serialVersionUID = 1L;

  private final SmartId id;

  /** Creates the exception, with a message that names the id and the remedy. */
  public HistoryUnavailableException(SmartId id, String message) {
    super(message);
    this.id = id;
  }

  /** Returns the id of the entity whose history was asked for. */
  public SmartId id() {
    return id;
  }
}
