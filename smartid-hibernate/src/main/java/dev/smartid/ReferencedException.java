package dev.smartid;

import java.io.Serial;

/**
 * A delete was refused because live rows refer to an entity marked {@code whenReferenced = REFUSE},
 * or an erase because any rows refer to its entity.
 */
public final class ReferencedException extends SmartIdException {
  @Serial private static final long serialVersionUID = 1L;

  private final SmartId id;

  /** Creates the exception, with a message that names the id and the remedy. */
  public ReferencedException(SmartId id, String message) {
    super(message);
    this.id = id;
  }

  /** Returns the id of the entity that could not be deleted. */
  public SmartId id() {
    return id;
  }
}
