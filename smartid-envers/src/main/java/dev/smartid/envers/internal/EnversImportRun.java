package dev.smartid.envers.internal;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.smartid.SmartIdException;
import dev.smartid.envers.EnversImportReport;
import dev.smartid.envers.EnversProgress;
import dev.smartid.hibernate.internal.bridge.EnversBridge;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.persister.entity.EntityPersister;

/**
 * One run of the import. It goes through each type's entities by key, some at a time, and keeps no
 * position: the history itself shows which entities are done.
 */
public final class EnversImportRun {
  private static final int READS_AT_ONCE = 4;

  private final EnversBridge bridge;
  private final EnversMapping envers;
  private final ImportOptions options;
  private final Revisions revisions;
  private final List<AuditedType> types;
  private final long lastRevision;
  private final long totalRows;

  private long rowsDone;
  private long entities;
  private long versions;
  private long skipped;

  private EnversImportRun(EnversBridge bridge, EnversMapping envers, ImportOptions options) {
    this.bridge = bridge;
    this.envers = envers;
    this.options = options;
    this.types =
        bridge.inTransaction(
            session ->
                bridge.types().stream()
                    .filter(EnversBridge.Type::keepsVersions)
                    .sorted(Comparator.comparing(EnversBridge.Type::name))
                    .map(type -> new AuditedType(bridge, envers, type, session))
                    .filter(AuditedType::isAudited)
                    .toList());
    if (types.isEmpty()) {
      throw new SmartIdException(
          "No entity has both @Audited and a @SmartEntity that keeps versions. Add @SmartEntity(keep = Keep.HISTORY), and keep @Audited until the import is done.");
    }
    this.revisions = new Revisions(bridge, envers, options);
    this.lastRevision = revisions.readTimes();
    this.totalRows =
        types.stream().mapToLong(type -> type.keysUpTo(lastRevision).countRows()).sum();
  }

  public static EnversImportReport run(SessionFactoryImplementor factory, ImportOptions options) {
    EnversMapping envers = new EnversMapping(factory);
    try (EnversBridge bridge = new EnversBridge(factory, options.tenant(), options.dryRun())) {
      return new EnversImportRun(bridge, envers, options).importAll();
    }
  }

  private EnversImportReport importAll() {
    for (AuditedType audited : types) {
      long skippedBefore = skipped;
      audited.keysUpTo(lastRevision).forEachPage(page -> importPage(audited, page));
      if (audited.isWhole() && skipped == skippedBefore) {
        audited.type().recordCompleteness(!audited.hasCollections());
      }
    }
    Set<EntityPersister> imported =
        types.stream().flatMap(audited -> audited.type().classes().stream()).collect(toSet());
    return new EnversImportReport(
        entities,
        versions,
        skipped,
        envers.auditedEntities().stream()
            .filter(entity -> !imported.contains(entity))
            .map(EntityPersister::getEntityName)
            .sorted()
            .toList(),
        types.stream().flatMap(audited -> audited.missingFields().stream()).toList());
  }

  /** Takes as many entities at once as a few reads cover, or else a single one. */
  private void importPage(AuditedType audited, List<AuditedKeys.Entry> page) {
    Deque<AuditedKeys.Entry> rest = new ArrayDeque<>(page);
    while (!rest.isEmpty()) {
      int limit = READS_AT_ONCE * audited.revisionsAtOnce();
      Map<Object, AuditedKeys.Entry> some = new LinkedHashMap<>();
      long rows = 0;
      do {
        AuditedKeys.Entry entry = rest.removeFirst();
        some.put(entry.key(), entry);
        rows += entry.revisions().length;
      } while (!rest.isEmpty()
          && some.size() < EnversBridge.MAX_ENTITIES
          && rows + rest.getFirst().revisions().length <= limit);
      importEntities(audited, some);
      rowsDone += rows;
      options
          .progress()
          .accept(
              new EnversProgress(audited.type().name(), rowsDone, Math.max(rowsDone, totalRows)));
    }
  }

  private void importEntities(AuditedType audited, Map<Object, AuditedKeys.Entry> byKey) {
    Map<Object, Long> lastRevisions = new LinkedHashMap<>();
    byKey.forEach(
        (key, entry) -> lastRevisions.put(key, entry.revisions()[entry.revisions().length - 1]));
    for (List<Object> keys :
        bridge.inTransaction(session -> audited.type().batches(session, lastRevisions))) {
      List<AuditedKeys.Entry> entries =
          keys.stream().map(key -> requireNonNull(byKey.get(key))).toList();
      EnversBridge.Counts counts =
          bridge.inTransaction(
              session ->
                  new BatchReplay(audited, revisions, session, envers.storesDataAtDelete())
                      .run(entries));
      entities += counts.entities();
      versions += counts.versions();
      skipped += counts.refused();
    }
  }
}
