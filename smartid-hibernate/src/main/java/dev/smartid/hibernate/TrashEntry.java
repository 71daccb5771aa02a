package dev.smartid.hibernate;

import dev.smartid.SmartId;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One entity in the trash.
 *
 * @param id its id
 * @param entity the managed entity, whose collections have what its delete took along; changing it
 *     fails the flush
 * @param at when it was deleted
 * @param actor who deleted it, if known
 * @param reason why, if known
 * @param root the entity that was removed: this one, or the one whose removal cascaded to it,
 *     unless that is hidden from the session
 * @param wentWith for the root, the other entities that were trashed with it and that are still in
 *     the trash; for the others, nothing
 */
public record TrashEntry<T>(
    SmartId id,
    T entity,
    Instant at,
    @Nullable String actor,
    @Nullable String reason,
    SmartId root,
    List<SmartId> wentWith) {}
