package dev.smartid.hibernate.internal.history.store;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.document.LargeField;
import dev.smartid.hibernate.internal.document.SplitDocument;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.PartsTable.Field;
import dev.smartid.hibernate.internal.history.store.PartsTable.Part;
import dev.smartid.hibernate.internal.history.store.PartsTable.Range;
import dev.smartid.hibernate.internal.model.RowState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** Gives committed versions other documents, and leaves no part that only the old ones had. */
final class VersionRewriter {
  private final HistoryServices history;
  private final SharedSessionContractImplementor session;
  private final HistoryMaintenance maintenance;
  private final PartsTable parts;

  /** A version as it is stored, and its new document. */
  private record Edit(StoredVersion stored, SplitDocument document) {
    long number() {
      return stored.number();
    }
  }

  VersionRewriter(
      HistoryServices history,
      SharedSessionContractImplementor session,
      HistoryMaintenance maintenance) {
    this.history = history;
    this.session = session;
    this.maintenance = maintenance;
    this.parts = history.parts(session);
  }

  /**
   * Rewrites those of the versions that have not changed since they were read, and counts them.
   *
   * @param documents the new one for each version, both whole
   */
  int rewrite(Map<StoredVersion, String> documents) {
    List<Edit> small = new ArrayList<>();
    Map<SmartId, List<Edit>> large = new TreeMap<>();
    documents.forEach(
        (version, json) -> {
          Edit edit = new Edit(version, history.split(version.id(), json));
          if (edit.document.texts().isEmpty() && !SplitDocument.hasLargeField(version.json())) {
            small.add(edit);
          } else {
            large.computeIfAbsent(version.id(), id -> new ArrayList<>()).add(edit);
          }
        });
    // A writer changes the same parts, and holds the row's lock while it does.
    RowState.read(
        session,
        history.model().database(),
        large.keySet().stream().flatMap(id -> history.model().rowOf(id).stream()).toList(),
        RowLock.EXCLUSIVE);
    int count = update(small);
    for (HistoryMaintenance.Span span : maintenance.spans(large.keySet())) {
      count += rewrite(span, unchanged(span, requireNonNull(large.get(span.id()))));
    }
    return count;
  }

  /** Locks versions, and returns the edits of those that are as they were, in order. */
  private List<Edit> unchanged(HistoryMaintenance.Span span, List<Edit> edits) {
    Map<Long, Edit> byNumber = new TreeMap<>();
    edits.stream()
        .filter(edit -> edit.stored.tenant().equals(span.tenant()))
        .forEach(edit -> byNumber.put(edit.number(), edit));
    LongSummaryStatistics numbers =
        byNumber.keySet().stream().mapToLong(n -> n).summaryStatistics();
    Map<Long, StoredVersion> stored = new TreeMap<>();
    maintenance
        .read(
            new HistoryMaintenance.Cut(span, numbers.getMin(), numbers.getMax()), RowLock.EXCLUSIVE)
        .stream()
        .filter(version -> byNumber.containsKey(version.number()))
        .forEach(version -> stored.put(version.number(), version));
    List<Edit> unchanged = new ArrayList<>();
    for (StoredVersion whole :
        new PartsReader(history, session).whole(List.copyOf(stored.values()))) {
      Edit edit = requireNonNull(byNumber.get(whole.number()));
      if (whole.equals(edit.stored)) {
        unchanged.add(new Edit(requireNonNull(stored.get(whole.number())), edit.document));
      }
    }
    return unchanged;
  }

  private int rewrite(HistoryMaintenance.Span span, List<Edit> edits) {
    int first = 0;
    for (int i = 0; i < edits.size(); i++) {
      if (i + 1 == edits.size() || edits.get(i + 1).number() > edits.get(i).number() + 1) {
        List<Edit> run = edits.subList(first, i + 1);
        changedPaths(run).forEach(path -> rewriteParts(span, run, path));
        first = i + 1;
      }
    }
    return update(edits);
  }

  private static Set<String> changedPaths(List<Edit> run) {
    Set<String> paths = new TreeSet<>();
    run.forEach(
        edit ->
            paths.addAll(SplitDocument.changedPaths(edit.stored.json(), edit.document.state())));
    return paths;
  }

  /**
   * Works out the parts of a field anew for consecutive versions and their two neighbours, which
   * keep theirs, and writes the difference.
   */
  private void rewriteParts(HistoryMaintenance.Span span, List<Edit> run, String path) {
    Field field = new Field(span.id(), span.tenant(), path);
    long from = run.get(0).number();
    long to = run.get(run.size() - 1).number();
    Range range = new Range(field, from - 1, to + 1);
    List<Part> old = parts.read(List.of(range), RowLock.NONE);
    Map<LargeField.Slot, List<Part>> bySlot = new HashMap<>();
    for (Part part : old) {
      if (from > span.first() && part.isIn(from - 1)) {
        extend(
            bySlot,
            new Part(
                new PartsTable.Key(field, from, part.key().slot()), part.since(), part.content()));
      }
    }
    for (Edit edit : run) {
      LargeField large = SplitDocument.largeFieldsOf(edit.document.state()).get(path);
      long until = edit.number() == span.last() ? PartsTable.OPEN : edit.number() + 1;
      if (large != null) {
        large
            .cut(requireNonNull(edit.document.texts().get(path)))
            .forEach(
                (slot, text) ->
                    extend(
                        bySlot,
                        new Part(new PartsTable.Key(field, until, slot), edit.number(), text)));
      }
    }
    for (Part part : old) {
      if (to < span.last() && part.isIn(to + 1)) {
        extend(bySlot, new Part(part.key(), to + 1, part.content()));
      }
    }
    replace(range, old, bySlot.values().stream().flatMap(List::stream).toList());
  }

  /** Adds a part after the others of its slot, or lengthens the one that it continues. */
  private static void extend(Map<LargeField.Slot, List<Part>> bySlot, Part next) {
    List<Part> own = bySlot.computeIfAbsent(next.key().slot(), slot -> new ArrayList<>(1));
    Part last = own.isEmpty() ? null : own.get(own.size() - 1);
    if (last != null
        && last.key().until() == next.since()
        && last.content().equals(next.content())) {
      own.set(own.size() - 1, new Part(next.key(), last.since(), last.content()));
    } else {
      own.add(next);
    }
  }

  private void replace(Range range, List<Part> old, List<Part> wanted) {
    Map<PartsTable.Key, Part> gone = new LinkedHashMap<>();
    old.forEach(part -> gone.put(part.key(), part));
    List<Part> moved = new ArrayList<>();
    List<Part> added = new ArrayList<>();
    for (Part part : wanted) {
      Part same = gone.get(part.key());
      if (same == null || !same.content().equals(part.content())) {
        added.add(part);
      } else {
        gone.remove(part.key());
        if (same.since() != part.since()) {
          moved.add(part);
        }
      }
    }
    parts.delete(gone.keySet());
    if (!gone.isEmpty() && parts.keysIn(List.of(range)).stream().anyMatch(gone::containsKey)) {
      throw PartsTable.notDeleted(range.field().id());
    }
    parts.setSince(moved);
    parts.insert(added);
  }

  private int update(List<Edit> edits) {
    int[] counts =
        Jdbc.batch(
            session,
            "update "
                + history.tableName()
                + " set state = ? where entity_id = ? and tenant = ? and version_number = ? and state = ?",
            edits.stream()
                .map(
                    edit ->
                        List.of(
                            Sql.text(edit.document.state()),
                            Sql.id(edit.stored.id()),
                            Sql.text(edit.stored.tenant()),
                            Sql.value(edit.number()),
                            Sql.text(edit.stored.json())))
                .toList());
    return (int) IntStream.of(counts).filter(count -> count != 0).count();
  }
}
