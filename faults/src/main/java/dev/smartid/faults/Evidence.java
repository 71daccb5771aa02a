package dev.smartid.faults;

import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.jr.ob.JSON;
import dev.smartid.faults.app.Effect;
import dev.smartid.faults.app.Receipt;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.VerifyReport;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hibernate.SessionFactory;

/**
 * What a database holds after a trial. The versions are read with plain SQL.
 *
 * @param committed the effects of each attempt that has a receipt
 * @param histories each entity's versions, in the order of their numbers
 * @param payments the reference of each payment row
 */
record Evidence(
    Map<String, List<Effect>> committed,
    Map<String, List<Version>> histories,
    List<Long> payments,
    VerifyReport verified) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * A row of the history.
   *
   * @param stamp its change id and time
   */
  record Version(
      String entity,
      long number,
      String attempt,
      String stamp,
      EntityVersion.Status status,
      long amount) {
    @Override
    public String toString() {
      return "version " + number + " of " + entity;
    }
  }

  static Evidence read(SessionFactory factory) {
    VerifyReport verified = SmartMaintenance.of(factory).verify();
    return factory.fromTransaction(
        session ->
            new Evidence(
                session.createSelectionQuery("from Receipt", Receipt.class).getResultList().stream()
                    .collect(Collectors.toMap(Receipt::attempt, Receipt::effects)),
                session
                    .createNativeQuery(
                        "select entity_id, version_number, actor, change_id, changed_at, status, state from smartid_history order by version_number",
                        Object[].class)
                    .getResultList()
                    .stream()
                    .map(Evidence::version)
                    .collect(groupingBy(Version::entity)),
                session
                    .createNativeQuery("select reference from Payment", Long.class)
                    .getResultList(),
                verified));
  }

  Stream<Version> versions() {
    return histories.values().stream().flatMap(List::stream);
  }

  private static Version version(Object[] row) {
    try {
      return new Version(
          row[0].toString(),
          ((Number) row[1]).longValue(),
          String.valueOf(row[2]),
          row[3] + " " + row[4],
          EntityVersion.Status.valueOf(row[5].toString().toUpperCase(Locale.ROOT)),
          JSON.readTree(row[6].toString()).path("amount").asLong());
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
