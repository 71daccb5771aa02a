package dev.smartid;

import java.io.Serial;
import java.util.List;

/**
 * A create has the derived key of an earlier one, but other data, so it is not a retry. Nothing was
 * written, and the transaction can go on.
 */
public final class IdempotencyConflictException extends SmartIdException {
  @Serial private static final long serialVersionUID = 1L;

  private final SmartId id;
  private final List<String> fields;

  /**
   * Creates the exception from the id of the entity that the first call made, and the fields in
   * which the calls differ.
   */
  public IdempotencyConflictException(SmartId id, List<String> fields) {
    super(
        "%s was created with the same key, but another value of %s. Send the same data again, or use a new key. If a field may differ between retries, list it under 'ignore' in the annotation."
            .formatted(id, String.join(", ", fields)));
    this.id = id;
    this.fields = List.copyOf(fields);
  }

  /** Returns the id of the entity that the first call made. */
  public SmartId id() {
    return id;
  }

  /** Returns the names of the fields that differ. */
  public List<String> fields() {
    return fields;
  }
}
