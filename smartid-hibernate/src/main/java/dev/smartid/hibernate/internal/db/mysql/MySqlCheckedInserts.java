package dev.smartid.hibernate.internal.db.mysql;

import dev.smartid.hibernate.internal.db.CheckedInsert;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.Probe;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.innodb.InnoDbCheckedInserts;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** MySQL has no anonymous block, and by default its driver sends one statement at a time. */
final class MySqlCheckedInserts extends InnoDbCheckedInserts {
  @Override
  public CheckedInsert.Outcome run(SharedSessionContractImplementor session, CheckedInsert insert) {
    return insert.runInTurn(
        session, () -> holds(session, insert.forbidden()) ? 0 : insertRow(session, insert));
  }

  private static boolean holds(SharedSessionContractImplementor session, @Nullable Sql condition) {
    return condition != null && Jdbc.number(session, new Sql("select ").add(condition)) != 0;
  }

  /** An insert locks what it selects, and so can be the search of a probe. */
  private static int insertRow(SharedSessionContractImplementor session, CheckedInsert insert) {
    Sql sql = new Sql("insert ignore into " + insert.into()).add(insert.select());
    Probe probe = insert.probe();
    if (probe == null) {
      return Jdbc.update(session, sql);
    }
    Jdbc.update(session, probe.before());
    int count =
        Jdbc.update(session, sql.add(" and (select count(*) ").add(probe.rows()).add(") = 0"));
    Jdbc.update(session, probe.after());
    return count;
  }
}
