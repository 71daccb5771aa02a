package dev.smartid.hibernate.internal.feed;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.db.RowSecurity;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.PartsTable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** Refuses a consumer from which row-level security would hide something that it must get. */
record HiddenRows(HistoryServices history, SharedSessionContractImplementor session) {
  void refuseInHistory() {
    refuse(
        List.of(history.tableName(), history.model().tables().ownName(PartsTable.NAME)),
        "so it would miss versions");
  }

  /**
   * The entities' own tables matter only to the baselines of a consumer that starts from nothing.
   */
  void refuseInEntities() {
    refuse(
        history.model().types().stream()
            .filter(type -> type.declaration().hasHistory())
            .flatMap(type -> type.tables().stream())
            .map(key -> key.table())
            .toList(),
        "so fromBeginning would miss the hidden rows that have no version yet");
  }

  private void refuse(List<String> tables, String consequence) {
    RowSecurity security = history.model().database().rowSecurity();
    Map<String, String> conditions = new TreeMap<>();
    for (String table : tables) {
      security.appliesTo(table).ifPresent(condition -> conditions.put(table, condition));
    }
    Set<String> holding = security.holding(session, conditions.values());
    conditions.values().retainAll(holding);
    if (!conditions.isEmpty()) {
      throw new SmartIdException(
          "Row-level security on %s applies to the consumer's connection, %s. Run the consumer on a node that connects as a role with BYPASSRLS."
              .formatted(String.join(", ", conditions.keySet()), consequence));
    }
  }
}
