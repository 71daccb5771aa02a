package dev.smartid.hibernate.internal.model;

/** The persister of a {@code @SmartEntity}, which keeps what only the boot model knows. */
public interface SmartPersister {
  Declaration declaration();

  /** The name that queries use for this class. */
  String jpaName();
}
