package dev.smartid.hibernate.internal.once;

import dev.smartid.hibernate.Trash;
import dev.smartid.hibernate.internal.history.HistoryTable;
import dev.smartid.hibernate.internal.ids.NewRows;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.Tenants;
import dev.smartid.hibernate.internal.sql.AbsentRows;
import dev.smartid.hibernate.internal.sql.Jdbc;
import dev.smartid.hibernate.internal.sql.Sql;
import dev.smartid.hibernate.internal.trash.WritePaths;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of several transactions creates the entity with a chosen id.
 *
 * <p>Whoever creates it will write its version 1. So the claim is an insert of that version's key,
 * which waits for a racer and tells whether it committed. The placeholder is deleted at once, which
 * keeps its lock and shows to nobody.
 */
public final class IdClaims {
  private static final String COLUMNS =
      " (entity_id, tenant, version_number, entity_type, change_id, changed_at, status, kind, state)";

  private final SmartModel model;
  private final Trash trash;
  private final NewRows newRows;
  private final SessionImplementor session;

  public IdClaims(SmartModel model, Trash trash, NewRows newRows, SessionImplementor session) {
    this.model = model;
    this.trash = trash;
    this.newRows = newRows;
    this.session = session;
  }

  /** Returns the entity of a row, trashed or not, or null if this transaction is to create it. */
  public @Nullable Object findOrClaim(RowRef row) {
    WritePaths.requireTransaction(session, "Writing a", row.type());
    Object entity = row.load(session);
    return entity != null ? entity : claim(row);
  }

  /** Like {@link #findOrClaim}, for a row that the caller has just failed to load. */
  public @Nullable Object claim(RowRef row) {
    NewRows.loadEnds(model, session, row);
    String table = model.ownTable(HistoryTable.NAME);
    String tenant =
        row.type().tenant() == null
            ? Tenants.SHARED
            : session.getTenantIdentifierValue().toString();
    List<Sql.Parameter> values =
        Stream.of(
                row.toString(),
                tenant,
                1L,
                row.type().name(),
                "",
                model.flavor().timeValue(Instant.EPOCH),
                "",
                "",
                "")
            .map(Sql::value)
            .toList();
    if (!AbsentRows.insert(session, model.flavor(), table + COLUMNS, row.toString(), values)) {
      return new NewerRows(model, trash, session).load(row);
    }
    Jdbc.update(
        session,
        new Sql(
                "delete from "
                    + table
                    + " where entity_id = ? and tenant = ? and version_number = ?")
            .bind(values.subList(0, 3)));
    newRows.knownAbsent(List.of(row));
    return null;
  }
}
