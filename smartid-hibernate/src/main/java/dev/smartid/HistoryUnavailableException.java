package dev.smartid;

import java.io.Serial;
import org.jspecify.annotations.Nullable;

/** An entity's history does not cover the time or version that was asked for. */
public final class HistoryUnavailableException extends SmartIdException {
  @Serial private static final long serialVersionUID = 1L;

  private final String type;
  private final @Nullable SmartId id;

  /** Creates the exception, with a message that names the id and the remedy. */
  public HistoryUnavailableException(SmartId id, String message) {
    super(message);
    this.type = id.type();
    this.id = id;
  }

  /** Creates the exception for a query of a whole type. */
  public HistoryUnavailableException(String type, String message) {
    super(message);
    this.type = type;
    this.id = null;
  }

  /** Returns the type whose history was asked for, as the first segment of its ids. */
  public String type() {
    return type;
  }

  /** Returns the id of the entity whose history was asked for, or null if a whole type's was. */
  public @Nullable SmartId id() {
    return id;
  }
}
