package dev.smartid.hibernate;

import dev.smartid.SmartId;
import java.util.List;
import java.util.Map;

/**
 * What {@link SmartMaintenance#purge()} did, or in a dry run would do.
 *
 * @param purged the entities that it deleted, in order
 * @param versions how many versions went with them
 * @param held the entities that were due and stayed, each with what holds it: at least one thing,
 *     and at most ten
 */
public record PurgeReport(List<SmartId> purged, long versions, Map<SmartId, List<Hold>> held) {}
