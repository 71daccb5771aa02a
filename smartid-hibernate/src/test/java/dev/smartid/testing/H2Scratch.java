package dev.smartid.testing;

import java.util.UUID;

/** H2 databases with options that count only as a database is created. */
public final class H2Scratch {
  private H2Scratch() {}

  /** An in-memory database that lasts until its last connection is closed. */
  public static Scratch createdWith(String options) {
    return new Scratch("jdbc:h2:mem:" + UUID.randomUUID() + ";" + options, "sa", "", () -> {});
  }
}
