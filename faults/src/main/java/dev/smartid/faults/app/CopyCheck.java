package dev.smartid.faults.app;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartSession;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.hibernate.Session;

/** Compares the copy that the {@link Copier} has built with the tables. */
public final class CopyCheck {
  private static final Pattern AMOUNT = Pattern.compile("\"amount\":(-?\\d+)");

  private CopyCheck() {}

  /** Returns a line for each difference. */
  public static List<String> findings(Shop shop) {
    return shop.factory()
        .fromTransaction(
            session -> {
              Map<String, Copy> copies = new TreeMap<>();
              session
                  .createSelectionQuery("from FeedCopy", Copy.class)
                  .getResultList()
                  .forEach(copy -> copies.put(copy.id, copy));
              List<String> findings = new ArrayList<>();
              compareRows(session, copies, findings);
              compareHistories(session, copies, findings);
              return findings;
            });
  }

  private static void compareRows(
      Session session, Map<String, Copy> copies, List<String> findings) {
    for (Class<?> entity : Model.ENTITIES) {
      String table = entity.getSimpleName();
      String prefix = table.toLowerCase(Locale.ROOT) + "@";
      Map<String, String> rows = new TreeMap<>();
      for (Object[] row :
          session
              .createNativeQuery(
                  "select id, amount from " + table + " where smartid_trashed = 0", Object[].class)
              .getResultList()) {
        rows.put((row[0] instanceof Number ? prefix : "") + row[0], row[1].toString());
      }
      Map<String, String> copied = new TreeMap<>();
      copies.values().stream()
          .filter(copy -> copy.live && copy.id.startsWith(prefix))
          .forEach(copy -> copied.put(copy.id, amountOf(copy)));
      Stream.concat(rows.keySet().stream(), copied.keySet().stream())
          .distinct()
          .filter(id -> !Objects.equals(rows.get(id), copied.get(id)))
          .forEach(
              id ->
                  findings.add(
                      "Copy: %s has the amount %s, and its row %s."
                          .formatted(id, copied.get(id), rows.get(id))));
    }
  }

  /**
   * This covers every field, and the tags, as verify() compares the last versions with the rows.
   */
  private static void compareHistories(
      Session session, Map<String, Copy> copies, List<String> findings) {
    Set<String> ids = new TreeSet<>(copies.keySet());
    ids.addAll(
        session
            .createNativeQuery("select distinct entity_id from smartid_history", String.class)
            .getResultList());
    History history = SmartSession.of(session).history();
    for (String id : ids) {
      Copy copy = copies.get(id);
      List<EntityVersion> last = history.versions(SmartId.parse(id), Paging.newest(1));
      if (copy == null
          || last.isEmpty()
          || last.get(0).number() != copy.lastNumber
          || !last.get(0).json().equals(copy.state)) {
        findings.add("Copy: %s is not as in its last version.".formatted(id));
      } else if (copy.outOfTurn > 0) {
        findings.add(
            "Copy: %d versions of %s came twice, or out of turn.".formatted(copy.outOfTurn, id));
      }
    }
  }

  private static String amountOf(Copy copy) {
    return AMOUNT
        .matcher(copy.state)
        .results()
        .map(match -> match.group(1))
        .findFirst()
        .orElse("none");
  }
}
