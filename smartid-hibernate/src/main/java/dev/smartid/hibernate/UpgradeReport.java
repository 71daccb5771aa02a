package dev.smartid.hibernate;

/**
 * What {@link SmartMaintenance#upgrade()} did.
 *
 * @param upgraded how many versions this call has rewritten
 */
public record UpgradeReport(long upgraded) {}
