package dev.smartid.hibernate.internal.history.capture;

import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.history.capture.CaptureQueue.Entry;
import dev.smartid.hibernate.internal.history.capture.QueuedEntity.Write;
import dev.smartid.hibernate.internal.history.store.Documents.Document;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.RowRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Goes forward through an entity's queued writes, from its last version, and finds what has
 * happened between them that no trigger saw: a migration, or the cascade of a delete. That cannot
 * be reversed, so its step puts back the rows as the replay had them.
 */
final class Replay {
  /**
   * What a transaction has done to the entity, or what has happened to it unseen.
   *
   * @param cause the transaction's last write. Null for what no trigger saw.
   * @param undo takes back its parts, which are in their order
   */
  record Step(@Nullable Entry cause, boolean removesRoot, List<Consumer<EntityRows>> undo) {
    void takeBack(EntityRows rows) {
      for (int i = undo.size() - 1; i >= 0; i--) {
        undo.get(i).accept(rows);
      }
    }
  }

  private final RowRef entity;
  private final RowReader reader;
  private final Supplier<List<CaptureSource>> cascaded;
  private final @Nullable Document recorded;
  private final List<Step> steps = new ArrayList<>();
  private final EntityRows rows;

  /** The last write to each table, in the entity's present life. */
  private final Map<CaptureSource, Write> last = new HashMap<>();

  /** Whether that life began before the queued writes. */
  private boolean isOlder;

  private boolean needsLastVersion;

  /**
   * Replays some writes.
   *
   * @param end the entity's rows after them
   * @param cascaded the tables whose rows may go unseen when the entity is deleted
   * @param version its last version
   */
  Replay(
      RowRef entity,
      RowReader reader,
      List<Write> known,
      EntityRows end,
      Supplier<List<CaptureSource>> cascaded,
      @Nullable Document version) {
    this.entity = entity;
    this.reader = reader;
    this.cascaded = cascaded;
    this.isOlder =
        known.stream().filter(Write::isOfRoot).limit(1).noneMatch(write -> write.entry().added());
    this.recorded = isOlder ? version : null;
    this.rows = new EntityRows(entity, reader, List.of());
    this.needsLastVersion = isOlder && !known.stream().allMatch(write -> write.row().isComplete());
    if (isOlder) {
      rows.takeCollectionsFrom(recorded);
    }
    run(MissingColumns.fill(known, end, recorded), end);
  }

  /** The last one leads from the queued writes to the rows at the end. */
  List<Step> steps() {
    return steps;
  }

  /** Whether the steps depend on the last version. */
  boolean needsLastVersion() {
    return needsLastVersion;
  }

  private void run(List<Write> writes, EntityRows end) {
    Map<CaptureSource, Integer> lastIncomplete = new HashMap<>();
    for (int i = 0; i < writes.size(); i++) {
      TableRow row = writes.get(i).row();
      if (!row.isComplete() && !row.source().collections.isEmpty()) {
        lastIncomplete.put(row.source(), i);
      }
    }
    List<Consumer<EntityRows>> unseen = new ArrayList<>();
    for (int start = 0, next = 0; start < writes.size(); start = next) {
      while (next < writes.size() && writes.get(next).isWith(writes.get(start))) {
        next++;
      }
      List<Write> transaction = writes.subList(start, next);
      addChangesBefore(transaction, unseen);
      if (!unseen.isEmpty()) {
        steps.add(new Step(null, false, List.copyOf(unseen)));
        unseen.clear();
      }
      steps.add(replay(transaction));
      for (Map.Entry<CaptureSource, Integer> table : lastIncomplete.entrySet()) {
        // A migration has changed the elements since.
        if (table.getValue() >= start && table.getValue() < next && rows.knows(table.getKey())) {
          unseen.add(rows.snapshotOf(table.getKey()));
        }
      }
    }
    // The last write tells more surely than the table what a row was, which may have changed since.
    last.keySet().stream()
        .filter(source -> source.collections.isEmpty())
        .forEach(source -> unseen.add(rows.snapshotOf(source)));
    if (rows.exists() && !end.exists()) {
      unseen.addAll(cascade());
    }
    steps.add(new Step(null, false, unseen));
  }

  /** A transaction may find a row otherwise than the one before has left it. */
  private void addChangesBefore(List<Write> transaction, List<Consumer<EntityRows>> unseen) {
    Set<CaptureSource> met = new HashSet<>();
    for (Write write : transaction) {
      CaptureSource source = write.row().source();
      Write previous = last.get(source);
      if (source.collections.isEmpty()
          && met.add(source)
          && previous != null
          && !write.findsRowAsLeftBy(previous)) {
        unseen.add(rows.snapshotOf(source));
        if (source.isRoot && write.entry().added()) {
          unseen.addAll(cascade());
        }
      }
    }
  }

  private Step replay(List<Write> transaction) {
    Write lastOfRoot =
        transaction.stream().filter(Write::isOfRoot).reduce((first, next) -> next).orElse(null);
    List<Consumer<EntityRows>> undo = new ArrayList<>();
    for (Write write : transaction) {
      boolean added = write.entry().added();
      TableRow row = added ? write.row() : rows.asHeld(write.row());
      rows.set(row, added);
      last.put(row.source(), write);
      undo.add(later -> later.undo(row, added));
      if (write.isOfRoot() && (write.entry().deleted() || (!added && write.equals(lastOfRoot)))) {
        undo.addAll(cascade());
      }
    }
    return new Step(
        transaction.get(transaction.size() - 1).entry(),
        transaction.stream().anyMatch(write -> write.isOfRoot() && !write.entry().added()),
        undo);
  }

  /** Ends the entity's life, and returns what puts back the rows that have gone with it. */
  private List<Consumer<EntityRows>> cascade() {
    List<Consumer<EntityRows>> undo = new ArrayList<>();
    for (CaptureSource source : cascaded.get()) {
      Write write = last.remove(source);
      if (source.collections.isEmpty() && isOlder && write == null) {
        rows.set(unknownRowIn(source), true);
      }
      // Without a version, the rows that were removed first are all there is to go by.
      boolean emptied = !rows.knows(source) && write != null && !write.entry().added();
      if (!emptied) {
        undo.add(rows.snapshotOf(source));
      }
      rows.clear(source);
      needsLastVersion |= isOlder;
    }
    isOlder = false;
    return undo;
  }

  /** It has a key only if the recorded class has the table, as that may tell the class. */
  private TableRow unknownRowIn(CaptureSource source) {
    Map<SqlColumn, @Nullable Object> values = new HashMap<>();
    source.columns.forEach(column -> values.put(column, null));
    if (recorded != null && hasTable(recorded.schema(), source)) {
      values.put(source.key.columns().get(0), entity.key());
    }
    return new TableRow(
        source, entity, 0, values, Map.of(), TableRow.Missing.allOf(source, recorded));
  }

  private boolean hasTable(DocumentSchema schema, CaptureSource source) {
    return reader.schemas().stream()
        .map(DocumentSchema::persister)
        .filter(owner -> EntityTables.ownTable(owner).equals(source.key.table()))
        .anyMatch(owner -> owner.isSubclassEntityName(schema.persister().getEntityName()));
  }
}
