package dev.smartid.faults.app;

import dev.smartid.hibernate.EntityVersion.Status;

/**
 * The version that a transaction expects of one entity. It follows from what the application did,
 * and never from the history.
 *
 * @param added by how much the entity's amount differs from that of the version before
 * @param required false if a racer decides whether the transaction changes the entity's status
 */
public record Effect(String entity, Status status, long added, boolean required) {}
