package dev.smartid.hibernate;

import dev.smartid.UndoConflict;
import dev.smartid.UndoConflictException;

/** What an undo does about its {@linkplain UndoConflict conflicts}. */
public enum OnConflict {
  /** It throws {@link UndoConflictException}, and changes nothing. */
  FAIL,

  /**
   * It leaves each entity in conflict as it is, with those that cannot be undone without it, and
   * undoes the rest.
   */
  SKIP,

  /**
   * It overwrites later changes. If a conflict is not {@linkplain UndoConflict#overwritable
   * overwritable}, it fails as {@link #FAIL} does.
   */
  OVERWRITE,

  /** It overwrites where it can, and otherwise skips. */
  OVERWRITE_OR_SKIP
}
