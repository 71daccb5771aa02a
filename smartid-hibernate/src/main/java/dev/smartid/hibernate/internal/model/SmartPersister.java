package dev.smartid.hibernate.internal.model;

/**
 * The persister of a {@code @SmartEntity}, which keeps the settings that only the boot model has.
 */
public interface SmartPersister {
  Declaration declaration();

  /** The name that queries use for this class. */
  String jpaName();
}
