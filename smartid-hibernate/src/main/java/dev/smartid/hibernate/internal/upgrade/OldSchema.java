package dev.smartid.hibernate.internal.upgrade;

import dev.smartid.hibernate.internal.history.store.HistoryTable;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.schema.Catalog;
import dev.smartid.hibernate.internal.schema.MissingDdl;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * What a database's history table still has of release 0.1.0, and the DDL that changes it. The
 * table is altered in place, so its grants and partitions stay. If a list of statements stops
 * anywhere, the next list does the rest.
 */
public final class OldSchema {
  /**
   * Release 0.1.0 names this column whenever it inserts a version or a placeholder, and before it
   * prunes, purges, erases or redacts. Renaming it makes all of these fail.
   */
  private static final String CHANGE_ID = "change_id";

  static final String RENAMED_CHANGE_ID = "old_change_id";

  /** The renamed column is dropped last, as it is the sign of an upgrade. */
  private static final List<String> OLD_COLUMNS = List.of("status", "kind", RENAMED_CHANGE_ID);

  private static final List<String> OLD_INDEXES = List.of("type", "time", "actor", "mark");
  private static final List<String> NEW_COLUMNS =
      List.of("change_number", "block_number", "action");

  private final SmartModel model;
  private final SharedSessionContractImplementor session;
  private final Catalog catalog;
  private final String history;
  private final UpgradeTable progress;
  private final boolean hasProgressTable;
  private final Set<String> columns;

  /** How far a database has come. */
  enum Stage {
    /** It has no history table, as far as its catalog shows. */
    NO_HISTORY,
    NEEDS_DDL,
    NEEDS_REWRITE,
    /** It can be used, and still has old columns or the upgrade's table. */
    NEEDS_CLEANUP,
    CURRENT
  }

  /** Reads the catalog. */
  public OldSchema(SmartModel model, SharedSessionContractImplementor session) {
    this.model = model;
    this.session = session;
    this.catalog = new Catalog(model, session);
    this.history = model.tables().ownName(HistoryTable.NAME);
    this.progress = new UpgradeTable(model, session);
    // Read in the reverse order of the DDL, which another node may be running.
    this.hasProgressTable = !catalog.columnsOfOwn(UpgradeTable.NAME).isEmpty();
    this.columns = model.types().isEmpty() ? Set.of() : catalog.columnsOfOwn(HistoryTable.NAME);
  }

  Stage stage() {
    if (columns.isEmpty()) {
      return Stage.NO_HISTORY;
    }
    if (needsDdl()) {
      return Stage.NEEDS_DDL;
    }
    if (!hasProgressTable) {
      return Stage.CURRENT;
    }
    return columns.contains(RENAMED_CHANGE_ID) && !progress.isFinished()
        ? Stage.NEEDS_REWRITE
        : Stage.NEEDS_CLEANUP;
  }

  /** Whether the history table has yet to be altered. */
  public boolean needsDdl() {
    return columns.contains(CHANGE_ID)
        || (columns.contains(RENAMED_CHANGE_ID) && !hasProgressTable);
  }

  /** All that the database lacks, with the statements of the upgrade first. */
  public List<String> missingDdl() {
    List<String> upgrade = stage() == Stage.NEEDS_CLEANUP ? cleanup() : alterations();
    return concat(upgrade, MissingDdl.of(model, session));
  }

  /** The part of {@link #missingDdl} that the rewrite needs. It changes no table of an entity. */
  List<String> ddlBeforeRewrite() {
    return concat(alterations(), MissingDdl.ofOwnTables(model, session));
  }

  /**
   * Drops what only the upgrade needed. The statements may go into a migration, which then passes
   * on a database that has been cleaned up, and fails on one whose versions are not rewritten yet.
   */
  List<String> cleanup() {
    List<String> ddl = new ArrayList<>(progress.failUnlessFinished());
    OLD_COLUMNS.forEach(column -> ddl.add(alter("drop column if exists " + column)));
    ddl.add(progress.drop());
    return ddl;
  }

  private List<String> alterations() {
    if (!needsDdl()) {
      return List.of();
    }
    List<String> ddl = new ArrayList<>();
    if (columns.contains(CHANGE_ID)) {
      if (hasProgressTable) { // of an earlier attempt, after which a backup was restored
        ddl.add(progress.drop());
      }
      if (columns.contains(RENAMED_CHANGE_ID)) { // 0.1.0 has added it again, by hbm2ddl's update
        ddl.add(
            "update %s set %s = %s where %3$s <> ''"
                .formatted(history, RENAMED_CHANGE_ID, CHANGE_ID));
        ddl.add(alter("drop column " + CHANGE_ID));
      } else {
        ddl.add(alter("rename column " + CHANGE_ID + " to " + RENAMED_CHANGE_ID));
      }
    }
    // New versions leave the old columns out, for as long as those stay.
    OLD_COLUMNS.forEach(column -> ddl.add(alter("alter column " + column + " set default ''")));
    Set<String> indexes = catalog.indexNames(history);
    OLD_INDEXES.stream()
        .map(suffix -> HistoryTable.NAME + "_" + suffix)
        .filter(indexes::contains)
        .forEach(
            index ->
                ddl.add(
                    model
                        .database()
                        .dropIndex(history, Catalog.schemaPrefix(model, history), index)));
    NEW_COLUMNS.stream()
        .filter(column -> !columns.contains(column))
        .forEach(column -> ddl.add(MissingDdl.addNumberColumn(model, history, column)));
    ddl.addAll(progress.create(history));
    ddl.addAll(MissingDdl.allIndexes(model, session, history));
    return ddl;
  }

  private String alter(String clause) {
    return "alter table " + history + " " + clause;
  }

  private static List<String> concat(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).distinct().toList();
  }
}
