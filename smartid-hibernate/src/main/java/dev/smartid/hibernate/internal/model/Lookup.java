package dev.smartid.hibernate.internal.model;

/** How a call reaches an entity, which decides the filters that apply to it. */
public enum Lookup {
  /** As {@code EntityManager.find} does: only filters with {@code applyToLoadByKey} apply. */
  BY_ID,
  /** As a query does: every enabled filter applies. */
  QUERY
}
