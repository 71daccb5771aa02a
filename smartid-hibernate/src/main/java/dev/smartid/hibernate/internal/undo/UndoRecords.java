package dev.smartid.hibernate.internal.undo;

import dev.smartid.hibernate.internal.history.store.AttributeTable;
import dev.smartid.hibernate.internal.history.store.TransactionInfo;
import dev.smartid.hibernate.internal.history.write.Journal;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** The transaction attributes by which an undo records what it has undone. */
final class UndoRecords {
  /** Its values are change ids. */
  private static final String ATTRIBUTE = "smartid.undoes";

  private UndoRecords() {}

  static void record(UndoSession undo, TransactionInfo undone) {
    undo.history.journal(undo.session).attribute(ATTRIBUTE, undone.change());
  }

  /** Whether a transaction has undone another. */
  static boolean isUndo(UndoSession undo, TransactionInfo transaction) {
    Journal journal = undo.history.existingJournal(undo.session);
    Collection<Map.Entry<String, String>> attributes =
        journal != null && transaction.equals(journal.transaction())
            ? journal.attributes()
            : table(undo).of(List.of(transaction)).getOrDefault(transaction.change(), List.of());
    return attributes.stream().anyMatch(attribute -> attribute.getKey().equals(ATTRIBUTE));
  }

  /** Whether any transaction, the running one too, has undone some of another. */
  static boolean isUndone(UndoSession undo, TransactionInfo transaction) {
    Map.Entry<String, String> attribute = Map.entry(ATTRIBUTE, transaction.change());
    Journal journal = undo.history.existingJournal(undo.session);
    return (journal != null && journal.attributes().contains(attribute))
        || !table(undo).transactionsWith(attribute, 1).isEmpty();
  }

  private static AttributeTable table(UndoSession undo) {
    return new AttributeTable(undo.history, undo.session);
  }
}
