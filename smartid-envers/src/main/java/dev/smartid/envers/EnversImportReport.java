package dev.smartid.envers;

import java.util.List;

/**
 * What one run has imported, or in a dry run would have.
 *
 * @param entities how many entities have gained versions
 * @param versions how many versions have come from Envers
 * @param skippedEntities how many entities were left alone, so as not to bring back what has been
 *     pruned, purged, erased or redacted
 * @param skippedClasses the audited classes that have no history, as they lack {@code @SmartEntity}
 *     or have {@code Keep.TRASH}
 * @param missingFields the versioned fields that the imported versions lack, such as {@code
 *     customer.address.city}, as Envers does not audit them or {@code redactHistory} has removed
 *     them
 */
public record EnversImportReport(
    long entities,
    long versions,
    long skippedEntities,
    List<String> skippedClasses,
    List<String> missingFields) {}
