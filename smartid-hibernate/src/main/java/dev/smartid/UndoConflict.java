package dev.smartid;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Something that is in the way of an undo. Its values are as {@code Change} has them.
 *
 * @param id the entity whose change cannot be undone as it is
 * @param kind what is in the way
 * @param path the field, or null if the conflict is about the whole entity
 * @param before the field's value before the undone change, which the undo would set
 * @param after the value that the undone change gave it
 * @param current the value that it has now
 * @param blocker the other entity that is in the way, if there is one and the session may see it
 * @param later the version that made the conflict: one of this entity, or the last of the blocker.
 *     Null if no version says so, as after native SQL.
 * @param overwritable whether an undo that is told to overwrite goes on in spite of it
 * @param message says all this, and what to do
 */
public record UndoConflict(
    SmartId id,
    Kind kind,
    @Nullable String path,
    @Nullable Object before,
    @Nullable Object after,
    @Nullable Object current,
    @Nullable SmartId blocker,
    @Nullable LaterVersion later,
    boolean overwritable,
    String message) {
  /** What can be in the way. A later release may add constants. */
  public enum Kind {
    /** The field has been changed since. */
    CHANGED_LATER,
    /** The entity has been trashed or deleted since. */
    REMOVED_LATER,
    /** The entity would go, and the blocker refers to it or belongs to it. */
    REFERENCED,
    /** The entity would refer to the blocker, or belong to it, and that is in the trash. */
    TARGET_TRASHED,
    /** The entity would refer to one that has been deleted or erased, or that is hidden. */
    TARGET_GONE,
    /** The blocker has a unique value, a position or a one-to-many member that the entity needs. */
    TAKEN,
    /** The version before the undone one has been pruned. */
    PRUNED,
    /** The field has been redacted, so it is not known what the undone version did to it. */
    REDACTED,
    /** A deleted row needs a value that its history does not have. */
    VALUE_LOST,
    /** The earlier state cannot be written under today's mapping. */
    NOT_WRITABLE,
    /** The entity can only be undone together with the blocker, which has been skipped. */
    DEPENDS_ON_SKIPPED
  }

  /**
   * Who made a later change, and when.
   *
   * @param id the entity that has the version
   * @param number the version's number
   * @param change its transaction
   * @param at its time
   * @param actor who made it, if that is known
   * @param reason why, if that is known
   */
  public record LaterVersion(
      SmartId id,
      long number,
      String change,
      Instant at,
      @Nullable String actor,
      @Nullable String reason) {}

  @Override
  public String toString() {
    return message;
  }
}
