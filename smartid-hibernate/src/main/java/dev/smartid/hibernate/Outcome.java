package dev.smartid.hibernate;

/**
 * The result of a call that finds or creates an entity.
 *
 * @param entity the managed entity
 * @param created whether this call created it
 */
public record Outcome<T>(T entity, boolean created) {}
