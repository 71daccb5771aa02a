package dev.smartid.hibernate.internal.history.write;

import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.AttributeTable;
import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import dev.smartid.hibernate.internal.model.Tenants;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * The names and values that are attached to one transaction. They stay in memory until the commit,
 * when its change id is final and no rollback to a savepoint can follow.
 */
final class TransactionAttributes {
  private final Set<Map.Entry<String, String>> attached = new LinkedHashSet<>();

  /** What each database has. Under JTA a session can write again, after the commit has begun. */
  private final Map<List<?>, Stored> stored = new HashMap<>();

  private record Stored(TransactionInfo transaction, Set<Map.Entry<String, String>> attributes) {}

  void add(String name, String value) {
    attached.add(Map.entry(name, value));
  }

  Set<Map.Entry<String, String>> all() {
    return Collections.unmodifiableSet(attached);
  }

  /**
   * Stores them in a session's database, if the transaction has versions there that the session's
   * tenant can see.
   *
   * @param tenant the only tenant that may read them, or {@link Tenants#SHARED}
   */
  void store(
      HistoryServices history,
      SharedSessionContractImplementor session,
      TransactionInfo transaction,
      String tenant) {
    List<?> database = List.of(history, Tenants.databaseOf(session));
    Stored now = new Stored(transaction.by(null, null), Set.copyOf(attached));
    Stored before = stored.get(database);
    if (!now.equals(before) && history.table(session).search().hasOwnVersions(transaction)) {
      AttributeTable table = new AttributeTable(history, session);
      if (before != null) {
        table.delete(before.transaction, before.attributes);
      }
      table.insert(transaction, tenant, attached);
      stored.put(database, now);
    }
  }
}
