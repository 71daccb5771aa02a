package dev.smartid.hibernate.internal.trash;

/**
 * The trash's record of deletes, with one row for each entity that is in the trash. Its columns are
 * a stored format: see docs/storage.md.
 */
public final class TrashTable {
  public static final String NAME = "smartid_trash";

  private TrashTable() {}
}
