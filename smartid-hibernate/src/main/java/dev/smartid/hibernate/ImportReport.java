package dev.smartid.hibernate;

import dev.smartid.SmartId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an import has done. Each record is in exactly one count.
 *
 * @param created records that made a new entity
 * @param updated records that changed one
 * @param unchanged records that changed nothing
 * @param trashed records whose entity is in the trash, where it stays
 * @param failed records that could not be imported
 * @param trashedIds the ids of the first {@value #KEPT} trashed ones
 * @param failures the first {@value #KEPT} failed records
 */
public record ImportReport(
    long created,
    long updated,
    long unchanged,
    long trashed,
    long failed,
    List<SmartId> trashedIds,
    List<Failure> failures) {
  /** How many entries each list keeps. The listeners of {@link Importer} are told of all. */
  public static final int KEPT = 1_000;

  /** Copies the lists. */
  public ImportReport {
    trashedIds = List.copyOf(trashedIds);
    failures = List.copyOf(failures);
  }

  /** The number of records. */
  public long total() {
    return created + updated + unchanged + trashed + failed;
  }

  /**
   * A record that could not be imported.
   *
   * @param position its place in the stream, from 1
   * @param id null if the record has no id
   * @param cause what a function of the caller, the library or the database threw
   */
  public record Failure(long position, @Nullable SmartId id, RuntimeException cause) {}
}
