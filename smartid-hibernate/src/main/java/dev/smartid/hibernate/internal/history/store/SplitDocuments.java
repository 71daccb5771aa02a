package dev.smartid.hibernate.internal.history.store;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.document.SplitDocument;
import dev.smartid.hibernate.internal.history.HistoryServices;
import java.util.ArrayList;
import java.util.List;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** Moves the large fields out of documents that were stored whole. */
public final class SplitDocuments {
  private SplitDocuments() {}

  /**
   * Splits one entity's documents, oldest first and one at a time. Those that are split already
   * stay, and must be its oldest. Only a document of more than {@link SplitDocument#MAX_INLINE}
   * characters can have a large field. Nothing else may write the entity meanwhile.
   */
  public static void of(
      HistoryServices history,
      SharedSessionContractImplementor session,
      SmartId id,
      String tenant) {
    HistoryTable table = history.table(session, tenant);
    List<Long> numbers = new ArrayList<>();
    table.query(
        table
            .select("version_number")
            .add(" and entity_id = ? order by version_number", Sql.id(id)),
        row -> numbers.add(row.getLong(1)));
    PartsWriter parts = new PartsWriter(history, session);
    StoredVersion before = null;
    for (long number : numbers) {
      StoredVersion stored = table.version(id, number).orElseThrow();
      SplitDocument document = history.split(id, stored.json());
      StoredVersion split = stored.withJson(document.state());
      if (SplitDocument.isWhole(stored.json())) {
        parts.append(List.of(new PartsWriter.Step(before, split, document.texts())), field -> null);
      }
      if (!document.texts().isEmpty()) {
        Jdbc.update(
            session,
            new Sql("update " + table.name())
                .add(
                    " set state = ? where entity_id = ? and tenant = ? and version_number = ?",
                    Sql.text(document.state()),
                    Sql.id(id),
                    Sql.text(tenant),
                    Sql.value(number)));
      }
      before = split;
    }
  }
}
