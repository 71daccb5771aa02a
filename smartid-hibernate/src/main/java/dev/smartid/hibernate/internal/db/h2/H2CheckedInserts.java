package dev.smartid.hibernate.internal.db.h2;

import dev.smartid.hibernate.internal.db.CheckedInsert;
import dev.smartid.hibernate.internal.db.CheckedInserts;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.Sql;
import java.util.ArrayList;
import java.util.List;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** H2 runs the statements one by one. */
final class H2CheckedInserts implements CheckedInserts {
  @Override
  public CheckedInsert.Outcome run(SharedSessionContractImplementor session, CheckedInsert insert) {
    Sql sql = new Sql("insert into " + insert.into()).add(insert.selectUnlessForbidden());
    return insert.runInTurn(
        session,
        () ->
            Jdbc.updateEach(
                session, sql.text(), List.of(sql.parameters()), H2Database.DUPLICATE_KEY));
  }

  @Override
  public String isSameValue(String column, boolean text) {
    return text
        ? "stringtoutf8(" + column + ") is not distinct from stringtoutf8(?)"
        : column + " is not distinct from ?";
  }

  @Override
  public boolean reactsToEmptyUpdates(SharedSessionContractImplementor session, String table) {
    Sql sql =
        new Sql(
            "select TRIGGER_NAME from INFORMATION_SCHEMA.TRIGGERS where ACTION_ORIENTATION = 'STATEMENT'");
    Jdbc.describe(
        session,
        "select * from " + table + " t where 1 = 0",
        columns ->
            sql.add(
                " and EVENT_OBJECT_SCHEMA = ? and EVENT_OBJECT_TABLE = ?",
                Sql.text(columns.getSchemaName(1)),
                Sql.text(columns.getTableName(1))));
    List<String> names = new ArrayList<>();
    Jdbc.lookUp(session, sql, row -> names.add(row.getString(1)));
    return !names.isEmpty();
  }
}
