package dev.smartid.hibernate;

import dev.smartid.SmartId;
import java.util.List;
import java.util.Map;

/**
 * What {@link SmartMaintenance#purge()} did, or in a dry run would do.
 *
 * @param purged the entities that it deleted, in order
 * @param versions how many of their versions it deleted
 * @param held the entities that were due but had to stay, each with one to ten reasons
 */
public record PurgeReport(List<SmartId> purged, long versions, Map<SmartId, List<Hold>> held) {}
