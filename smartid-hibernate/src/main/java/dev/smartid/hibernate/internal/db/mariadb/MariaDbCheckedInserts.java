package dev.smartid.hibernate.internal.db.mariadb;

import dev.smartid.hibernate.internal.db.CheckedInsert;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.Probe;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.innodb.InnoDbCheckedInserts;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Sends the statements as one anonymous block. The check is a select of its own, as an insert that
 * selects from its own table goes through a temporary one.
 */
final class MariaDbCheckedInserts extends InnoDbCheckedInserts {
  @Override
  public CheckedInsert.Outcome run(SharedSessionContractImplementor session, CheckedInsert insert) {
    Sql write = insert.write();
    Sql forbidden = insert.forbidden();
    Probe probe = insert.probe();
    Function<@Nullable Sql, Sql> following = insert.following();
    // With sql_mode=ORACLE, a block must follow the declaration.
    Sql block =
        new Sql("begin not atomic declare smartid_written, smartid_ok int default 1; begin ");
    if (write != null) {
      block.add(write).add("; set smartid_written = row_count(); ");
    }
    block.add("if smartid_written then ");
    if (forbidden != null) {
      block.add("select (").add(forbidden).add(") is not true into smartid_ok; ");
    }
    if (probe != null) {
      block.add(
          ifOk(
              session,
              probe.before(),
              new Sql("select count(*) = 0 into smartid_ok ").add(probe.rows()),
              probe.after()));
    }
    block
        .add(
            SnapshotIsolation.exempt(
                session, "select smartid_ok and count(*) = 1 into smartid_ok "))
        .add(insert.required())
        .add(" lock in share mode; if smartid_ok then ")
        .add(SnapshotIsolation.exempt(session, "insert ignore into " + insert.into()))
        .values(List.of(insert.values()))
        .add("; set smartid_ok = row_count(); end if; ");
    if (following != null) {
      block.add(ifOk(session, following.apply(null)));
    }
    block.add("end if; select smartid_written, smartid_written and smartid_ok; end; end");
    List<CheckedInsert.Outcome> outcome = new ArrayList<>(1);
    Jdbc.execute(
        session,
        block,
        List.of(
            row -> outcome.add(new CheckedInsert.Outcome(row.getInt(1) > 0, row.getInt(2) > 0))));
    return outcome.get(0);
  }

  /** Some of the library's own statements, which run if no check has failed before them. */
  private static Sql ifOk(SharedSessionContractImplementor session, Sql... statements) {
    Sql branch = new Sql("if smartid_ok then ");
    for (Sql each : statements) {
      branch.add(SnapshotIsolation.exempt(session, each.text())).bind(each.parameters()).add("; ");
    }
    return branch.add("end if; ");
  }
}
