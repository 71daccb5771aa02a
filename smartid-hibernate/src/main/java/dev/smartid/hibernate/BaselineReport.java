package dev.smartid.hibernate;

/**
 * What {@link SmartMaintenance#baseline()} did.
 *
 * @param checked how many rows it checked
 * @param recorded how many of them had no version, or differed from their last one
 */
public record BaselineReport(long checked, long recorded) {}
