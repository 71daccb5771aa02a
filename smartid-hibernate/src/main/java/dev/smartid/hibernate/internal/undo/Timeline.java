package dev.smartid.hibernate.internal.undo;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.document.SplitDocument;
import dev.smartid.hibernate.internal.history.read.VisibleHistory;
import dev.smartid.hibernate.internal.history.store.Documents;
import dev.smartid.hibernate.internal.history.store.PartsReader;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import dev.smartid.hibernate.internal.history.store.VersionAction;
import dev.smartid.hibernate.internal.model.Refusals;
import dev.smartid.hibernate.internal.model.RowRef;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The visible versions of one entity, from some number on. */
final class Timeline {
  private final UndoSession undo;
  private final RowRef row;
  private final NavigableMap<Long, StoredVersion> versions = new TreeMap<>();
  private final Map<Long, Documents.Document> documents = new HashMap<>();
  private final Set<String> tenants = new HashSet<>();

  private Timeline(UndoSession undo, RowRef row) {
    this.undo = undo;
    this.row = row;
  }

  /** Reads the versions of each entity from a given number on. */
  static Map<RowRef, Timeline> read(UndoSession undo, Map<RowRef, Long> from, RowLock lock) {
    Map<RowRef, Timeline> byRow = new HashMap<>();
    Map<SmartId, Timeline> byId = new HashMap<>();
    Map<SmartId, Long> numbers = new HashMap<>();
    from.forEach(
        (row, number) -> {
          Timeline timeline = new Timeline(undo, row);
          byRow.put(row, timeline);
          if (row.type().declaration().hasHistory()) {
            SmartId id = row.id();
            byId.put(id, timeline);
            numbers.put(id, number);
          }
        });
    for (StoredVersion version :
        new VisibleHistory(undo.history, undo.session).fromNumber(numbers, lock)) {
      requireNonNull(byId.get(version.id())).add(version);
    }
    return byRow;
  }

  /** Tenants can have had the same id in turn. The one that has had it last counts. */
  private void add(StoredVersion version) {
    tenants.add(version.tenant());
    StoredVersion twin = versions.get(version.number());
    if (twin == null || twin.transaction().at().isBefore(version.transaction().at())) {
      versions.put(version.number(), version);
    }
  }

  /** Whether it has the versions of more than one tenant, whose numbers are unrelated. */
  boolean mixesTenants() {
    return tenants.size() > 1;
  }

  static boolean isLive(StoredVersion version) {
    return version.status() == EntityVersion.Status.LIVE;
  }

  @Nullable StoredVersion get(long number) {
    return versions.get(number);
  }

  @Nullable StoredVersion last() {
    return versions.isEmpty() ? null : versions.lastEntry().getValue();
  }

  /** The version that has put the entity into the trash, where it is now. */
  StoredVersion softDelete() {
    return softDelete(requireNonNull(last()));
  }

  /** See {@link StoredVersion#softDelete}. */
  StoredVersion softDelete(StoredVersion trashed) {
    return trashed.softDelete(number -> Optional.ofNullable(get(number)));
  }

  /** The versions after one, oldest first. */
  List<StoredVersion> after(long number) {
    return List.copyOf(versions.tailMap(number, false).values());
  }

  /** The version that was the last at a time. */
  Optional<StoredVersion> asOf(Instant time) {
    return versions.descendingMap().values().stream()
        .filter(version -> !version.transaction().at().isAfter(time))
        .findFirst();
  }

  /** Whether the entity was live at a time. One whose history does not say may have been. */
  boolean mayHaveBeenLiveAt(Instant time) {
    return asOf(time)
        .map(Timeline::isLive)
        .orElseGet(
            () ->
                versions.isEmpty()
                    || versions.firstEntry().getValue().action() != VersionAction.CREATED);
  }

  /** Whether the entity is known to have been in the trash at a time. */
  boolean wasTrashedAt(Instant time) {
    return asOf(time).filter(version -> version.mark() != 0).isPresent();
  }

  /** A version's state under today's names, with its large fields. */
  Documents.Document documentOf(StoredVersion version) {
    return documents.computeIfAbsent(
        version.number(),
        absent ->
            undo.history
                .documents()
                .of(undo.history.readerOf(row.type()), whole(version).version()));
  }

  private StoredVersion whole(StoredVersion version) {
    return SplitDocument.isWhole(version.json())
        ? version
        : new PartsReader(undo.history, undo.session)
            .whole(version)
            .orElseThrow(() -> Refusals.stale(row, "has just had its history pruned or erased"));
  }
}
