package dev.smartid.hibernate;

/**
 * What {@link SmartMaintenance#redact} or {@link SmartMaintenance#redactHistory} did, or in a dry
 * run would do.
 *
 * @param versions how many versions it rewrote
 * @param kept how many last versions {@code redactHistory} left with a value, because the field is
 *     still versioned and a last version equals its row
 */
public record RedactReport(long versions, long kept) {}
