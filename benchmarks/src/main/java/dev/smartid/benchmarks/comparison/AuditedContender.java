package dev.smartid.benchmarks.comparison;

import java.time.Instant;
import java.util.List;
import org.hibernate.Session;
import org.hibernate.audit.AuditLog;
import org.hibernate.audit.AuditLogFactory;

/** Hibernate's own auditing: keyed by the JVM's time or, as its manual advises, by a changelog. */
final class AuditedContender extends Contender {
  AuditedContender(Entrant entrant, Scratch scratch) {
    super(entrant, scratch);
  }

  @Override
  List<String> historyTables() {
    return entrant == Entrant.CHANGELOG
        ? List.of(table + "_AUD", "changeset")
        : List.of(table + "_AUD");
  }

  @Override
  String countVersions(String entity) {
    return "select count(*) from " + entity + "_AUD";
  }

  @Override
  List<?> history(Session session, Object key) {
    try (AuditLog log = AuditLogFactory.create(session)) {
      return log.getHistory(entrant.entity, key);
    }
  }

  /** The copies are the older ones. */
  @Override
  void repeatFirstVersions(int version) {
    scratch.execute(
        "insert into %s_AUD (%s, REV, REVTYPE) select %2$s, timestamp '2020-01-%3$02d 00:00:00', 1 from %1$s"
            .formatted(table, ITEM_COLUMNS, version));
  }

  @Override
  Item asOf(Session session, Object key, Instant time) {
    try (AuditLog log = AuditLogFactory.create(session)) {
      return entrant == Entrant.CHANGELOG
          ? log.find(entrant.entity, key, time)
          : log.find(entrant.entity, key, (Object) time);
    }
  }
}
