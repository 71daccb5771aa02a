package dev.smartid.hibernate.internal.history.write;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.document.CollectionReader;
import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.document.LargeField;
import dev.smartid.hibernate.internal.document.SetChanges;
import dev.smartid.hibernate.internal.document.SplitDocument;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.RowReader;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.VersionAction;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.support.Batches;
import dev.smartid.hibernate.internal.support.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.model.domain.NavigableRole;
import org.jspecify.annotations.Nullable;

/**
 * Spares one transaction the reading of large collections. One that it does not write goes into the
 * new version as the last version has it. One that it does write is compared with that version just
 * before, so that changes from outside still get a baseline.
 */
final class LargeCollections {
  /** A collection of no more elements than this is read whenever its owner changes. */
  private static final int ALWAYS_READ = 100;

  private final HistoryServices history;
  private final SharedSessionContractImplementor session;

  /** The collections that may differ from those in a committed version. */
  private final Map<RowRef, Set<NavigableRole>> written = new HashMap<>();

  /** The collections that were first written after their owner was locked. */
  private final Map<RowRef, Map<NavigableRole, Before>> found = new HashMap<>();

  /** The texts of those that were as the last version has them. */
  private final Map<LargeField, String> recorded = new HashMap<>();

  /** The last versions that are newer than the transaction's snapshot. */
  private final Map<RowRef, StoredVersion> unseen = new HashMap<>();

  private long held;

  /** A collection before the transaction wrote to it. */
  private static final class Before {
    final String text;

    /** The keys of the members whose rows have been written since, while all are known. */
    @Nullable Set<Object> writtenKeys = new HashSet<>();

    /** It differed from the last version, and has been recorded in a baseline. */
    boolean inBaseline;

    Before(String text) {
      this.text = text;
    }
  }

  LargeCollections(HistoryServices history, SharedSessionContractImplementor session) {
    this.history = history;
    this.session = session;
  }

  /** The collections that a row has as its last version has them, without their being read. */
  static Map<NavigableRole, LargeField> unreadIn(RowReader.Row row) {
    if (SplitDocument.isWhole(row.document())) {
      return Map.of();
    }
    Map<String, LargeField> large = SplitDocument.largeFieldsOf(row.document());
    return row.schema().collections().stream()
        .filter(many -> large.containsKey(many.path()) && !row.texts().containsKey(many.path()))
        .collect(toMap(FieldMapping.Many::role, many -> requireNonNull(large.get(many.path()))));
  }

  /** Has all collections of a row read, when it is locked and for its version. */
  void readAll(RowRef row) {
    history.readerOf(row.type()).collections().forEach(many -> markWritten(row, many));
  }

  /** The same for some of its collections. */
  void read(RowRef row, Set<NavigableRole> collections) {
    if (!collections.isEmpty()) {
      written.computeIfAbsent(row, absent -> new HashSet<>()).addAll(collections);
    }
  }

  /** Has all collections of some rows read while work locks them, and remembers nothing more. */
  void readAllDuring(List<RowRef> rows, Runnable locking) {
    List<RowRef> unwritten = rows.stream().filter(row -> !written.containsKey(row)).toList();
    rows.forEach(this::readAll);
    locking.run();
    unwritten.forEach(written::remove);
  }

  /**
   * A collection of a locked row is about to be written.
   *
   * @param ownerId the owner's identifier if Hibernate's flush writes the collection, or else null
   * @param lock how to read the collection
   */
  void beforeWrite(
      RowRef row,
      PendingChange change,
      FieldMapping.Many many,
      @Nullable Object ownerId,
      RowLock lock) {
    LargeField unread = change.unread.get(many.role());
    // After a rollback to a savepoint, the journal no longer knows what it has left unread.
    boolean compares =
        markWritten(row, many) && !change.created && (unread != null || change.stored == null);
    Before before = foundOf(row, many);
    if (!compares && (before == null || before.writtenKeys == null)) {
      return;
    }
    Optional<SetChanges> changes =
        Optional.ofNullable(ownerId).flatMap(id -> SetChanges.of(session, many, id));
    if (before == null) {
      before =
          new Before(
              changes
                  .flatMap(SetChanges::loadedText)
                  .filter(text -> unread != null && unread.describes(text))
                  .orElseGet(() -> Json.write(reader(lock).read(many, row.key()))));
      found.computeIfAbsent(row, absent -> new HashMap<>()).put(many.role(), before);
      held += before.text.length();
      if (unread != null && unread.describes(before.text)) {
        recorded.put(unread, before.text);
      }
    }
    Optional<List<Object>> keys = changes.flatMap(SetChanges::writtenKeys);
    if (keys.isEmpty()) {
      before.writtenKeys = null;
    } else if (before.writtenKeys != null) {
      before.writtenKeys.addAll(keys.get());
    }
  }

  /** A row's last version has turned out to be another than a select of the history shows. */
  void hasNewerVersion(RowRef row, @Nullable StoredVersion last) {
    if (last != null) {
      unseen.put(row, last);
    }
  }

  /** The JSON texts of those collections of a row that need not be read, by path. */
  Map<String, String> known(
      RowRef row, DocumentSchema schema, @Nullable StoredVersion seen, RowLock lock) {
    StoredVersion newer = unseen.get(row);
    StoredVersion last =
        newer != null && (seen == null || seen.number() < newer.number()) ? newer : seen;
    Map<String, LargeField> large =
        last == null || last.action() == VersionAction.DELETED
            ? Map.of()
            : SplitDocument.largeFieldsOf(last.json());
    Map<String, String> known = new HashMap<>();
    if (newer != null && newer.equals(last) && newer.action() != VersionAction.DELETED) {
      known.putAll(unwrittenIn(newer, row, schema));
    }
    for (FieldMapping.Many many : schema.collections()) {
      LargeField field = large.get(many.path());
      if (field == null
          || field.count() <= ALWAYS_READ
          || !history.documents().keepsAsStored(many)) {
        continue;
      }
      Before before = foundOf(row, many);
      Set<Object> keys = before == null ? null : before.writtenKeys;
      if (!written.getOrDefault(row, Set.of()).contains(many.role())) {
        known.put(many.path(), Json.write(field.json()));
      } else if (before != null
          && keys != null
          && Sql.chunks(keys).size() <= 1
          && field.describes(before.text)) {
        List<@Nullable Object> present = reader(lock).membersAmong(many, row.key(), keys);
        known.put(many.path(), SetChanges.apply(many, before.text, keys, present));
      }
    }
    return known;
  }

  /**
   * The collections that a version past the snapshot has, and that the transaction has not written.
   * Only a locking read would show them. It would lock the gaps around them, and two transactions
   * that went on to add to neighbouring collections would deadlock.
   */
  private Map<String, String> unwrittenIn(StoredVersion newer, RowRef row, DocumentSchema schema) {
    Map<String, String> stored = SplitDocument.fieldsOf(newer.json());
    return schema.collections().stream()
        .filter(many -> !written.getOrDefault(row, Set.of()).contains(many.role()))
        .filter(many -> stored.containsKey(many.path()) && history.documents().keepsAsStored(many))
        .collect(toMap(FieldMapping.Many::path, many -> requireNonNull(stored.get(many.path()))));
  }

  /** Whether a row differs from a version in a collection that was found to equal that version. */
  boolean hasChanged(RowReader.Row row, StoredVersion before) {
    Map<String, LargeField> large = SplitDocument.largeFieldsOf(before.json());
    return SplitDocument.changedPaths(before.json(), row.document()).stream()
        .map(large::get)
        .anyMatch(recorded::containsKey);
  }

  /** The text of a collection in a last version, if it is at hand. */
  @Nullable String textOf(LargeField collection) {
    return recorded.get(collection);
  }

  /**
   * A row as it was before this transaction, if a collection that it has written had been changed
   * from outside.
   */
  Optional<RowReader.Row> changedFromOutside(RowReader.Row row, StoredVersion before) {
    if (!found.containsKey(row.ref())) {
      return Optional.empty();
    }
    Map<String, LargeField> large = SplitDocument.largeFieldsOf(before.json());
    List<Before> differing = new ArrayList<>();
    Map<String, String> texts = new HashMap<>();
    for (FieldMapping.Many many : row.schema().collections()) {
      Before collection = foundOf(row.ref(), many);
      LargeField field = large.get(many.path());
      if (collection != null && field != null && !field.describes(collection.text)) {
        differing.add(collection);
        texts.put(many.path(), collection.text);
      }
    }
    RowReader.Row earlier =
        history
            .readerOf(row.ref().type())
            .asIn(row, before, new SplitDocument(before.json(), texts));
    if (texts.isEmpty() || history.matches(session, before, earlier)) {
      return Optional.empty();
    }
    differing.forEach(collection -> collection.inBaseline = true);
    return Optional.of(earlier);
  }

  /**
   * A row has been read for its version. The transaction may yet take that version back, or a
   * rollback to a savepoint undo it, so it is no source for the collections that were read.
   */
  void versioned(RowReader.Row row, @Nullable StoredVersion before) {
    if (SplitDocument.isWhole(row.document())
        && (before == null || SplitDocument.isWhole(before.json()))) {
      written.remove(row.ref());
    } else {
      row.schema().collections().stream()
          .filter(many -> row.texts().containsKey(many.path()))
          .forEach(many -> markWritten(row.ref(), many));
    }
  }

  /** Whether it holds so much that the versions should be written now. */
  boolean isFull() {
    return held > Batches.IN_MEMORY;
  }

  /** The versions have been written. Only a baseline that a rollback undoes is needed again. */
  void release() {
    for (Map<NavigableRole, Before> own : found.values()) {
      own.values().removeIf(before -> !before.inBaseline);
      own.values().forEach(before -> before.writtenKeys = null);
    }
    found.values().removeIf(Map::isEmpty);
    recorded.clear();
    held = 0;
  }

  private boolean markWritten(RowRef row, FieldMapping.Many many) {
    return written.computeIfAbsent(row, absent -> new HashSet<>()).add(many.role());
  }

  private @Nullable Before foundOf(RowRef row, FieldMapping.Many many) {
    return found.getOrDefault(row, Map.of()).get(many.role());
  }

  private CollectionReader reader(RowLock lock) {
    return new CollectionReader(session, history.model().database(), lock);
  }
}
