package dev.smartid.envers.internal;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.bridge.EnversBridge;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.hibernate.envers.RevisionType;
import org.jspecify.annotations.Nullable;

/** The state of one entity, as its audit rows build it up from revision to revision. */
final class EntityReplay {
  private final SmartId id;

  private final boolean storesDataAtDelete;

  /** By path, how often each element is there. Envers records only what enters and leaves. */
  private final Map<String, Map<EnversBridge.Element, Integer>> collections = new HashMap<>();

  /** Whether Envers has seen the entity created, without which its collections are unknown. */
  private boolean seenCreated;

  private boolean deleted;
  private EnversBridge.@Nullable Row current;
  private @Nullable String tenant;

  /** What an entity's audit row holds. That of a delete may have nothing but the key. */
  record EntityData(EnversBridge.Row row, boolean onlyKey) {}

  /** What a collection's audit row holds. */
  record ElementData(EnversBridge.ElementEncoder collection, EnversBridge.Element element) {}

  /** The entity after a revision. */
  record State(String tenant, EnversBridge.Action action, String document) {}

  EntityReplay(SmartId id, boolean storesDataAtDelete) {
    this.id = id;
    this.storesDataAtDelete = storesDataAtDelete;
  }

  SmartId id() {
    return id;
  }

  /**
   * Applies the next revision. Envers writes a row for the entity whenever a collection changes.
   */
  Optional<State> apply(AuditRow<EntityData> row, List<AuditRow<ElementData>> elements) {
    return row.type() == RevisionType.DEL ? delete(row.data()) : change(row, elements);
  }

  private Optional<State> change(AuditRow<EntityData> row, List<AuditRow<ElementData>> elements) {
    boolean created = deleted || row.type() == RevisionType.ADD;
    if (created) {
      forget();
      deleted = false;
      seenCreated = row.type() == RevisionType.ADD;
    }
    take(row.data().row);
    if (tenant == null) {
      throw new SmartIdException(
          "Cannot import %s: its audit row of revision %d has no tenant. Fill the @TenantId column of the audit table, and run the import again."
              .formatted(id, row.revision()));
    }
    applyElements(elements);
    return stateOf(
        created ? EnversBridge.Action.CREATED : EnversBridge.Action.EDITED, encode(row.data().row));
  }

  /** The last state has the collections as they were, although Envers removes their elements. */
  private Optional<State> delete(EntityData data) {
    if (!data.onlyKey && (storesDataAtDelete || current == null)) {
      take(data.row);
    } else if (current == null) {
      tenant = data.row.tenant();
    }
    Optional<State> state =
        stateOf(
            EnversBridge.Action.DELETED,
            current == null ? data.row.encodeNothing() : encode(current));
    forget();
    deleted = true;
    return state;
  }

  private void take(EnversBridge.Row row) {
    current = row;
    tenant = row.tenant() == null ? tenant : row.tenant();
  }

  private void forget() {
    collections.clear();
    seenCreated = false;
    current = null;
    tenant = null;
  }

  /** An element that both leaves and enters in one revision stays as it was. */
  private void applyElements(List<AuditRow<ElementData>> rows) {
    Map<ElementData, Integer> balances = new LinkedHashMap<>();
    rows.forEach(
        row -> balances.merge(row.data(), row.type() == RevisionType.DEL ? -1 : 1, Integer::sum));
    balances.forEach(
        (change, balance) -> {
          Map<EnversBridge.Element, Integer> counts =
              collections.computeIfAbsent(change.collection.path(), path -> new LinkedHashMap<>());
          int count = counts.getOrDefault(change.element, 0) + balance;
          if (count > 0) {
            counts.put(change.element, change.collection.isPartial() ? count : 1);
          } else {
            counts.remove(change.element);
          }
        });
  }

  private String encode(EnversBridge.Row row) {
    return row.encode(seenCreated ? this::elementsOf : null);
  }

  private List<EnversBridge.Element> elementsOf(String path) {
    List<EnversBridge.Element> elements = new ArrayList<>();
    collections
        .getOrDefault(path, Map.of())
        .forEach((element, count) -> elements.addAll(Collections.nCopies(count, element)));
    return elements;
  }

  /** A delete of which not even the tenant is known can be shown to nobody. */
  private Optional<State> stateOf(EnversBridge.Action action, String document) {
    return Optional.ofNullable(tenant).map(known -> new State(known, action, document));
  }
}
