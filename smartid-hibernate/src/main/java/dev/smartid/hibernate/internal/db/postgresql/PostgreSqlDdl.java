package dev.smartid.hibernate.internal.db.postgresql;

import dev.smartid.hibernate.internal.db.RepeatableDdl;

/** PostgreSQL has no {@code if not exists} for a constraint, so one that exists is replaced. */
final class PostgreSqlDdl implements RepeatableDdl {
  @Override
  public String addConstraint(String name, String statement) {
    return statement.replace(
        " add constraint ", " drop constraint if exists " + name + ", add constraint ");
  }
}
