package dev.smartid.hibernate.internal.db.postgresql;

import dev.smartid.hibernate.internal.db.CheckedInsert;
import dev.smartid.hibernate.internal.db.CheckedInserts;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/**
 * The driver sends statements that semicolons join in one round trip. They stay separate
 * statements, so that the check sees what the write's triggers have done afterwards.
 */
final class PostgreSqlCheckedInserts implements CheckedInserts {
  private static final String VALUES = ") values (";

  @Override
  public CheckedInsert.Outcome run(SharedSessionContractImplementor session, CheckedInsert insert) {
    Sql write = insert.write();
    Function<@Nullable Sql, Sql> following = insert.following();
    Sql sql = write == null ? new Sql("") : new Sql("").add(write).add("; ");
    Sql checked =
        new Sql("insert into " + insert.into())
            .add(insert.selectUnlessForbidden())
            .add(" on conflict do nothing");
    if (following == null) {
      sql.add(checked);
    } else {
      sql.add("with smartid_inserted as (")
          .add(checked)
          .add(" returning 1) ")
          .add(following.apply(new Sql(" from smartid_inserted")));
    }
    List<Integer> counts = Jdbc.execute(session, sql, List.of());
    return new CheckedInsert.Outcome(
        write == null || counts.get(0) > 0, counts.get(write == null ? 0 : 1) > 0);
  }

  /** The cast is for an enum type, which the driver describes as text. */
  @Override
  public String isSameValue(String column, boolean text) {
    return (text ? "cast(" + column + " as text) collate \"C\"" : column)
        + " is not distinct from ?";
  }

  /** A view has a rule too, and fires the triggers of its table. */
  @Override
  public boolean reactsToEmptyUpdates(SharedSessionContractImplementor session, String table) {
    List<String> names = new ArrayList<>();
    Jdbc.lookUp(
        session,
        new Sql("select tgname from pg_catalog.pg_trigger")
            .add(" where tgrelid = cast(? as regclass) and tgtype & 1 = 0", Sql.text(table))
            .add(" union all select rulename from pg_catalog.pg_rewrite")
            .add(" where ev_class = cast(? as regclass)", Sql.text(table)),
        row -> names.add(row.getString(1)));
    return !names.isEmpty();
  }

  /** A failed insert would end the transaction, so this one yields to a row with its key. */
  @Override
  public @Nullable Sql insertOfUncheckedKey(
      String insert, List<Sql.Parameter> values, KeyColumns columns, Object key) {
    int split = insert.indexOf(VALUES);
    if (split < 0 || !insert.endsWith(")") || insert.indexOf("default", split) >= 0) {
      return null;
    }
    return new Sql(insert.substring(0, split))
        .add(") select " + insert.substring(split + VALUES.length(), insert.length() - 1))
        .bind(values)
        .add(" where not exists (select from " + columns.table() + " t where ")
        .add(columns.in("t", List.of(key)))
        .add(")");
  }
}
