package dev.smartid.annotations;

/** What the library keeps of an entity: its history, its deleted rows, or both. */
public enum Keep {
  /** Every change appends a version, and a delete moves the entity to the trash. */
  ALL,

  /**
   * Every change appends a version, and a delete is real. Foreign keys, unique constraints and
   * native queries work as without the library. The last version of a deleted entity has the status
   * {@code DELETED}, and holds its last state.
   */
  HISTORY,

  /** A delete moves the entity to the trash, and no versions are written. */
  TRASH
}
