package dev.smartid.hibernate.internal.db.h2;

import dev.smartid.hibernate.internal.db.RepeatableDdl;

/** H2 takes {@code if not exists} for any constraint. */
final class H2Ddl implements RepeatableDdl {
  @Override
  public String addConstraint(String name, String statement) {
    return statement.replaceFirst(" add constraint ", " add constraint if not exists ");
  }
}
