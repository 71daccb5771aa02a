package dev.smartid.hibernate.internal.history.store;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.document.LargeField;
import dev.smartid.hibernate.internal.document.SplitDocument;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.PartsReader.Wanted;
import dev.smartid.hibernate.internal.history.store.PartsTable.Field;
import dev.smartid.hibernate.internal.history.store.PartsTable.Part;
import dev.smartid.hibernate.internal.history.store.PartsTable.Range;
import dev.smartid.hibernate.internal.support.Batches;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Stores what a new version changes in the large fields of its entity, whose row must be locked. A
 * field with the digest that it had takes no statement.
 */
public final class PartsWriter {
  private static final int DELETED_AT_ONCE = 5_000;

  private final PartsTable table;
  private final PartsReader reader;

  /**
   * An entity's newest version, as it is stored.
   *
   * @param before the version that it follows, as that is stored
   * @param texts those of its large fields, by path. Only the changed ones are needed.
   */
  public record Step(
      @Nullable StoredVersion before, StoredVersion version, Map<String, String> texts) {}

  /** One field that a version changes. It need not be large on both sides. */
  private record Change(
      Step step, String path, @Nullable LargeField from, @Nullable LargeField to) {
    Field field() {
      return Field.of(step.version, path);
    }

    long number() {
      return step.version.number();
    }
  }

  public PartsWriter(HistoryServices history, SharedSessionContractImplementor session) {
    this.table = history.parts(session);
    this.reader = new PartsReader(history, session);
  }

  /**
   * Ends the parts that some versions of different entities no longer have, and adds their new
   * ones.
   *
   * @param known gives the text of a collection if the caller has it, which saves reading its parts
   */
  public void append(List<Step> steps, Function<LargeField, @Nullable String> known) {
    List<Change> changes = steps.stream().flatMap(step -> changesOf(step).stream()).toList();
    // Whoever deletes versions by SQL, or drops a partition, leaves their parts behind.
    table.delete(
        table.keysIn(
            changes.stream()
                .filter(change -> change.from == null)
                .map(change -> new Range(change.field(), change.number(), PartsTable.OPEN))
                .toList()));
    for (List<Change> batch :
        Batches.bySize(changes, PartsWriter::sizeOfOldParts, Batches.IN_MEMORY)) {
      write(batch, known);
    }
  }

  /**
   * Deletes the parts that some entities had only before their oldest version.
   *
   * @param until a number that no such part ends after
   */
  void deleteUnused(List<SmartId> ids, long until) {
    for (List<SmartId> chunk : Sql.chunks(ids)) {
      List<PartsTable.Key> keys = table.keysUnused(chunk, until, DELETED_AT_ONCE);
      while (!keys.isEmpty()) {
        table.delete(keys);
        List<PartsTable.Key> next = table.keysUnused(chunk, until, DELETED_AT_ONCE);
        if (next.equals(keys)) {
          throw PartsTable.notDeleted(keys.get(0).field().id());
        }
        keys = next;
      }
    }
  }

  /** Takes back what versions of the running transaction have changed. */
  public void withdraw(List<Step> steps) {
    List<PartsTable.Key> keys =
        table.keysChangedBy(
            steps.stream()
                .flatMap(step -> changesOf(step).stream())
                .map(change -> new Range(change.field(), change.number(), change.number()))
                .toList());
    table.delete(keys.stream().filter(key -> key.until() == PartsTable.OPEN).toList());
    table.setUntil(
        keys.stream().filter(key -> key.until() != PartsTable.OPEN).toList(),
        key -> PartsTable.OPEN);
  }

  private void write(List<Change> changes, Function<LargeField, @Nullable String> known) {
    Map<Wanted, SortedMap<LargeField.Slot, String>> read =
        reader.partsOf(
            changes.stream()
                .filter(c -> c.from != null && c.from.isCollection() && known.apply(c.from) == null)
                .map(PartsWriter::oldField)
                .toList());
    Map<PartsTable.Key, Long> ended = new LinkedHashMap<>();
    List<Part> added = new ArrayList<>();
    for (Change change : changes) {
      Map<LargeField.Slot, String> before = oldParts(change, read, known);
      Map<LargeField.Slot, String> after =
          change.to == null
              ? Map.of()
              : change.to.cut(requireNonNull(change.step.texts.get(change.path), change.path));
      Field field = change.field();
      before.forEach(
          (slot, text) -> {
            if (!text.equals(after.get(slot))) {
              ended.put(new PartsTable.Key(field, PartsTable.OPEN, slot), change.number());
            }
          });
      after.forEach(
          (slot, text) -> {
            if (!text.equals(before.get(slot))) {
              added.add(
                  new Part(
                      new PartsTable.Key(field, PartsTable.OPEN, slot), change.number(), text));
            }
          });
    }
    table.setUntil(ended.keySet(), key -> requireNonNull(ended.get(key)));
    table.insert(added);
  }

  /** A changed value is stored anew, so its old text is not read, and counts as empty. */
  private static Map<LargeField.Slot, String> oldParts(
      Change change,
      Map<Wanted, SortedMap<LargeField.Slot, String>> read,
      Function<LargeField, @Nullable String> known) {
    if (change.from != null && change.from.isCollection()) {
      String text = known.apply(change.from);
      return text != null ? change.from.cut(text) : requireNonNull(read.get(oldField(change)));
    }
    Map<LargeField.Slot, String> pieces = new TreeMap<>();
    for (int piece = 0; change.from != null && piece < change.from.count(); piece++) {
      pieces.put(new LargeField.Slot(0, piece), "");
    }
    return pieces;
  }

  private static long sizeOfOldParts(Change change) {
    return change.from != null && change.from.isCollection() ? change.from.length() : 0;
  }

  private static Wanted oldField(Change change) {
    return new Wanted(change.field(), change.number() - 1, requireNonNull(change.from));
  }

  private static List<Change> changesOf(Step step) {
    String earlier = step.before == null ? "{}" : step.before.json();
    Map<String, LargeField> before = SplitDocument.largeFieldsOf(earlier);
    Map<String, LargeField> after = SplitDocument.largeFieldsOf(step.version.json());
    return SplitDocument.changedPaths(earlier, step.version.json()).stream()
        .map(path -> new Change(step, path, before.get(path), after.get(path)))
        .toList();
  }
}
