package dev.smartid.faults;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.faults.app.Effect;
import dev.smartid.faults.app.Receipt;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.VerifyReport;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.jspecify.annotations.Nullable;

/**
 * What a database holds after a trial. All but the whole documents is read with plain SQL.
 *
 * @param committed the effects of each attempt that has a receipt
 * @param histories each entity's versions, in the order of their numbers
 * @param trash the record of each entity that has one in the trash
 * @param parts the rows that hold large fields
 * @param payments the reference of each payment row
 */
record Evidence(
    Map<String, List<Effect>> committed,
    Map<String, List<Version>> histories,
    Map<String, Deletion> trash,
    List<Part> parts,
    List<Long> payments,
    VerifyReport verified) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The columns that the history and the trash both have. */
  private static final String SHARED =
      "entity_id, actor, change_number, changed_at, trash_mark, trash_root";

  /**
   * A row of the history.
   *
   * @param change its change number and time
   * @param deletion what the trash should have of it, if it is trashed
   * @param document with its large fields, or missing if the library cannot read them
   */
  record Version(
      String entity,
      long number,
      String attempt,
      String change,
      @Nullable Deletion deletion,
      long amount,
      JsonNode document) {
    EntityVersion.Status status() {
      return deletion == null ? EntityVersion.Status.LIVE : EntityVersion.Status.TRASHED;
    }

    @Override
    public String toString() {
      return "version " + number + " of " + entity;
    }
  }

  /** What a trashed version and the trash's record both say. */
  record Deletion(String attempt, String change, String mark, String root) {}

  /**
   * A row of a large field.
   *
   * @param until the first version that no longer has it, or {@link Long#MAX_VALUE}
   */
  record Part(String entity, String path, long since, long until) {}

  static Evidence read(SessionFactory factory) {
    VerifyReport verified = SmartMaintenance.of(factory).verify();
    return factory.fromTransaction(
        session ->
            new Evidence(
                session.createSelectionQuery("from Receipt", Receipt.class).getResultList().stream()
                    .collect(toMap(Receipt::attempt, Receipt::effects)),
                rows(
                        session,
                        SHARED
                            + ", version_number, state from smartid_history order by version_number")
                    .map(row -> version(row, session))
                    .collect(groupingBy(Version::entity)),
                rows(session, SHARED + " from smartid_trash")
                    .collect(toMap(row -> row[0].toString(), Evidence::deletion)),
                rows(
                        session,
                        "entity_id, field_path, since_version, until_version from smartid_history_parts")
                    .map(
                        row ->
                            new Part(
                                row[0].toString(),
                                row[1].toString(),
                                number(row[2]),
                                number(row[3])))
                    .toList(),
                session
                    .createNativeQuery("select reference from Payment", Long.class)
                    .getResultList(),
                verified));
  }

  Stream<Version> versions() {
    return histories.values().stream().flatMap(List::stream);
  }

  private static Stream<Object[]> rows(Session session, String selected) {
    return session.createNativeQuery("select " + selected, Object[].class).getResultList().stream();
  }

  private static Version version(Object[] row, Session session) {
    SmartId id = SmartId.parse(row[0].toString());
    long number = number(row[6]);
    Deletion deletion = deletion(row);
    JsonNode stored = parse(row[7].toString());
    return new Version(
        id.toString(),
        number,
        deletion.attempt,
        deletion.change,
        row[4] == null ? null : deletion,
        stored.path("amount").asLong(),
        id.type().equals("purchase") ? wholeDocument(session, id, number) : stored);
  }

  private static Deletion deletion(Object[] row) {
    return new Deletion(
        String.valueOf(row[1]),
        row[2] + " " + row[3],
        String.valueOf(row[4]),
        String.valueOf(row[5]));
  }

  private static JsonNode wholeDocument(Session session, SmartId id, long number) {
    try {
      return SmartSession.of(session)
          .history()
          .versions(id, new Paging(false, number - 1, 1))
          .stream()
          .map(version -> parse(version.json()))
          .findFirst()
          .orElse(JSON.missingNode());
    } catch (SmartIdException damaged) {
      return JSON.missingNode();
    }
  }

  private static long number(Object value) {
    return ((Number) value).longValue();
  }

  private static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
