package dev.smartid.hibernate.internal.upgrade;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.document.SplitDocument;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.history.store.HistoryTable;
import dev.smartid.hibernate.internal.history.store.PartsWriter;
import dev.smartid.hibernate.internal.history.store.StoredVersion;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** Moves the large fields out of the documents that release 0.1.0 stored whole. */
final class DocumentSplitter {
  private final HistoryServices history;
  private final SharedSessionContractImplementor session;

  /** A version that may have a large field, or whose predecessor may. */
  record Candidate(Position.Version version, Position.@Nullable Version predecessor) {}

  DocumentSplitter(HistoryServices history, SharedSessionContractImplementor session) {
    this.history = history;
    this.session = session;
  }

  /** Takes versions that have their new columns, and whose documents fit in memory together. */
  void split(List<Candidate> candidates) {
    // Versions with the same number are of different entities, so they can go together.
    candidates.stream()
        .collect(groupingBy(candidate -> candidate.version.number(), TreeMap::new, toList()))
        .values()
        .forEach(
            sameNumber ->
                sameNumber.stream()
                    .collect(groupingBy(candidate -> candidate.version.tenant()))
                    .forEach(this::splitTogether));
  }

  private void splitTogether(String tenant, List<Candidate> candidates) {
    Map<SmartId, Long> numbers = new HashMap<>();
    Map<SmartId, Long> numbersBefore = new HashMap<>();
    for (Candidate candidate : candidates) {
      SmartId id = SmartId.parse(candidate.version.id());
      numbers.put(id, candidate.version.number());
      if (candidate.predecessor != null) {
        numbersBefore.put(id, candidate.predecessor.number());
      }
    }
    HistoryTable table = history.table(session, tenant);
    Map<SmartId, StoredVersion> before = table.byNumber(numbersBefore, RowLock.NONE);
    List<PartsWriter.Step> steps = new ArrayList<>();
    List<List<Sql.Parameter>> states = new ArrayList<>();
    for (StoredVersion whole : table.byNumber(numbers, RowLock.NONE).values()) {
      SplitDocument document = history.split(whole.id(), whole.json());
      steps.add(
          new PartsWriter.Step(
              before.get(whole.id()), whole.withJson(document.state()), document.texts()));
      if (!document.texts().isEmpty()) {
        states.add(
            List.of(
                Sql.text(document.state()),
                Sql.id(whole.id()),
                Sql.text(tenant),
                Sql.value(whole.number())));
      }
    }
    new PartsWriter(history, session).append(steps, field -> null);
    Jdbc.batch(
        session,
        "update " + history.tableName() + " set state = ?" + VersionConverter.BY_KEY,
        states);
  }
}
