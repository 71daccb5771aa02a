package dev.smartid.hibernate.internal.history.store;

import static java.util.stream.Collectors.groupingBy;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.document.LargeField;
import dev.smartid.hibernate.internal.document.SplitDocument;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.PartsTable.Field;
import dev.smartid.hibernate.internal.history.store.PartsTable.Part;
import dev.smartid.hibernate.internal.history.store.PartsTable.Range;
import dev.smartid.hibernate.internal.support.Batches;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Puts the large fields back into stored versions. The history table returns versions without them,
 * as a write, a check and most searches need only their digests.
 */
public final class PartsReader {
  private final HistoryServices history;
  private final SharedSessionContractImplementor session;

  /** A large field of one version. */
  record Wanted(Field field, long number, LargeField large) {}

  public PartsReader(HistoryServices history, SharedSessionContractImplementor session) {
    this.history = history;
    this.session = session;
  }

  /** Splits stored versions into batches that fit into memory once they are whole. */
  public static List<List<StoredVersion>> batches(Collection<StoredVersion> versions) {
    return Batches.bySize(
        versions, version -> SplitDocument.lengthOf(version.json()), Batches.IN_MEMORY);
  }

  /**
   * The versions with their whole documents. One that has been pruned or erased since it was read
   * is left out.
   */
  public List<StoredVersion> whole(List<StoredVersion> versions) {
    return withFields(versions, path -> true);
  }

  /** The same, with null in the place of each large field but some. */
  public List<StoredVersion> withFields(List<StoredVersion> versions, Predicate<String> paths) {
    Map<Wanted, String> texts =
        textsOf(versions.stream().flatMap(version -> wanted(version, paths).stream()).toList());
    List<StoredVersion> read = new ArrayList<>(versions.size());
    for (StoredVersion version : versions) {
      filled(version, paths, texts)
          .map(document -> version.withJson(document.joinWithNulls()))
          .or(() -> reread(version).flatMap(this::whole))
          .ifPresent(read::add);
    }
    return read;
  }

  public Optional<StoredVersion> whole(StoredVersion version) {
    return whole(List.of(version)).stream().findAny();
  }

  /**
   * A version's document with the texts of some of its large fields, unless maintenance has changed
   * or removed the version since it was read.
   */
  public Optional<SplitDocument> read(StoredVersion version, Predicate<String> paths) {
    return filled(version, paths, textsOf(wanted(version, paths)));
  }

  /** The parts of some fields as they are stored, even where a snapshot lacks the versions. */
  Map<Wanted, SortedMap<LargeField.Slot, String>> partsOf(List<Wanted> fields) {
    Map<Field, List<Part>> found = read(fields, RowLock.NONE);
    Map<Wanted, SortedMap<LargeField.Slot, String>> parts = new HashMap<>();
    for (Wanted wanted : fields) {
      SortedMap<LargeField.Slot, String> own = select(found, wanted);
      boolean right = wanted.large.describes(wanted.large.join(own));
      parts.put(wanted, right ? own : currentParts(wanted));
    }
    return parts;
  }

  private Optional<SplitDocument> filled(
      StoredVersion version, Predicate<String> paths, Map<Wanted, String> found) {
    Map<String, String> texts = new HashMap<>();
    for (Wanted wanted : wanted(version, paths)) {
      Optional<String> text =
          Optional.ofNullable(found.get(wanted)).or(() -> secondLook(version, wanted));
      if (text.isEmpty()) {
        return Optional.empty();
      }
      texts.put(wanted.field.path(), text.get());
    }
    return Optional.of(new SplitDocument(version.json(), texts));
  }

  /**
   * For a field whose parts did not fit its digest. The version may be newer than the snapshot, or
   * maintenance has just changed it. If neither is so, the version took the digest over from one
   * that was being redacted, and the parts are right.
   */
  private Optional<String> secondLook(StoredVersion version, Wanted wanted) {
    SortedMap<LargeField.Slot, String> parts = currentParts(wanted);
    String text = wanted.large.join(parts);
    if (wanted.large.describes(text)) {
      return Optional.of(text);
    }
    if (reread(version).filter(now -> now.json().equals(version.json())).isEmpty()) {
      return Optional.empty();
    }
    if (parts.size() != wanted.large.count()) {
      throw new SmartIdException(
          "Cannot read '%s' from version %d of %s: %s has %d of its %d rows. Restore them from a backup."
              .formatted(
                  wanted.field.path(),
                  version.number(),
                  version.id(),
                  PartsTable.NAME,
                  parts.size(),
                  wanted.large.count()));
    }
    return Optional.of(text);
  }

  private Optional<StoredVersion> reread(StoredVersion version) {
    return Optional.ofNullable(
            history
                .table(session, version.tenant())
                .byNumber(Map.of(version.id(), version.number()), RowLock.CURRENT)
                .get(version.id()))
        .filter(now -> now.transaction().equals(version.transaction()));
  }

  private SortedMap<LargeField.Slot, String> currentParts(Wanted wanted) {
    return select(read(List.of(wanted), RowLock.CURRENT), wanted);
  }

  /** The texts that fit their digests. Versions with the same text share it. */
  private Map<Wanted, String> textsOf(List<Wanted> fields) {
    Map<Field, List<Part>> found = read(fields, RowLock.NONE);
    Map<LargeField, String> known = new HashMap<>();
    Map<Wanted, String> texts = new HashMap<>();
    for (Wanted wanted : fields) {
      if (!known.containsKey(wanted.large)) {
        Optional.of(wanted.large.join(select(found, wanted)))
            .filter(wanted.large::describes)
            .ifPresent(text -> known.put(wanted.large, text));
      }
      Optional.ofNullable(known.get(wanted.large)).ifPresent(text -> texts.put(wanted, text));
    }
    return texts;
  }

  /** Asks for runs of consecutive versions, and so for no part that none of them has. */
  private Map<Field, List<Part>> read(List<Wanted> fields, RowLock lock) {
    List<Range> ranges = new ArrayList<>();
    fields.stream()
        .collect(groupingBy(Wanted::field))
        .forEach(
            (field, own) -> {
              long[] numbers = own.stream().mapToLong(Wanted::number).sorted().toArray();
              int first = 0;
              for (int i = 0; i < numbers.length; i++) {
                if (i + 1 == numbers.length || numbers[i + 1] > numbers[i] + 1) {
                  ranges.add(new Range(field, numbers[first], numbers[i]));
                  first = i + 1;
                }
              }
            });
    return history.parts(session).read(ranges, lock).stream()
        .collect(groupingBy(part -> part.key().field()));
  }

  private static SortedMap<LargeField.Slot, String> select(
      Map<Field, List<Part>> found, Wanted wanted) {
    SortedMap<LargeField.Slot, String> parts = new TreeMap<>();
    for (Part part : found.getOrDefault(wanted.field, List.of())) {
      if (part.isIn(wanted.number)) {
        parts.put(part.key().slot(), part.content());
      }
    }
    return parts;
  }

  private static List<Wanted> wanted(StoredVersion version, Predicate<String> paths) {
    return SplitDocument.largeFieldsOf(version.json()).entrySet().stream()
        .filter(field -> paths.test(field.getKey()))
        .map(
            field ->
                new Wanted(Field.of(version, field.getKey()), version.number(), field.getValue()))
        .toList();
  }
}
