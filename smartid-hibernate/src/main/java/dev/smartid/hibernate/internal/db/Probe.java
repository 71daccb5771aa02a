package dev.smartid.hibernate.internal.db;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * A search that also finds the rows that the transaction's snapshot lacks.
 *
 * @param before the write that must precede it
 * @param rows its {@code from} clause and its lock. The rows have the alias {@code smartid_q}.
 * @param after the write that must follow it
 */
public record Probe(Sql before, Sql rows, Sql after) {
  /**
   * Runs the statements, in one round trip if it can, and returns the {@code id} of each row found.
   */
  public Set<Long> run(SharedSessionContractImplementor session) {
    Set<Long> found = new HashSet<>();
    Jdbc.RowHandler handler = row -> found.add(row.getLong(1));
    Sql select = new Sql("select smartid_q.id ").add(rows);
    Sql together = Databases.of(session).together(session, List.of(before, select, after));
    if (together != null) {
      Jdbc.execute(session, together, List.of(handler));
    } else {
      Jdbc.update(session, before);
      Jdbc.lookUp(session, select, handler);
      Jdbc.update(session, after);
    }
    return found;
  }
}
