package dev.smartid.envers.internal;

import dev.smartid.hibernate.internal.bridge.EnversBridge;
import java.util.ArrayList;
import java.util.List;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** Replays the revisions of some entities of one type into the history, in one transaction. */
final class BatchReplay {
  private final AuditedType audited;
  private final Revisions revisions;
  private final SharedSessionContractImplementor session;
  private final boolean storesDataAtDelete;
  private final List<EntityRevision> unread = new ArrayList<>();
  private @Nullable EntityReplay entity;

  BatchReplay(
      AuditedType audited,
      Revisions revisions,
      SharedSessionContractImplementor session,
      boolean storesDataAtDelete) {
    this.audited = audited;
    this.revisions = revisions;
    this.session = session;
    this.storesDataAtDelete = storesDataAtDelete;
  }

  EnversBridge.Counts run(List<AuditedKeys.Entry> entries) {
    EnversBridge.Batch batch =
        audited.type().begin(session, entries.stream().map(AuditedKeys.Entry::key).toList());
    for (AuditedKeys.Entry entry : entries) {
      for (long revision : entry.revisions()) {
        unread.add(new EntityRevision(entry.id(), entry.key(), revision));
        if (unread.size() >= audited.revisionsAtOnce()) {
          replayUnread(batch);
        }
      }
    }
    replayUnread(batch);
    return batch.finish();
  }

  private void replayUnread(EnversBridge.Batch batch) {
    if (unread.isEmpty()) {
      return;
    }
    AuditedType.Changes changes = audited.read(session, unread);
    Revisions.Authors authors =
        revisions.authorsOf(
            session, unread.stream().map(EntityRevision::revision).distinct().toList());
    for (EntityRevision next : unread) {
      if (entity == null || !entity.id().equals(next.id())) {
        entity = new EntityReplay(next.id(), storesDataAtDelete);
      }
      entity
          .apply(changes.rowOf(next), changes.elementsOf(next))
          .ifPresent(
              state ->
                  batch.add(
                      next.key(),
                      state.tenant(),
                      next.revision(),
                      authors.actors().get(next.revision()),
                      authors.reasons().get(next.revision()),
                      state.action(),
                      state.document()));
    }
    unread.clear();
  }
}
