package dev.smartid.benchmarks.comparison;

import java.time.Instant;
import java.util.List;
import org.hibernate.Session;
import org.hibernate.envers.AuditReaderFactory;
import org.hibernate.envers.query.AuditEntity;

/** Envers, with its default strategy. */
final class EnversContender extends Contender {
  EnversContender(Scratch scratch) {
    super(Entrant.ENVERS, scratch);
  }

  @Override
  List<String> historyTables() {
    return List.of(table + "_AUD", "REVINFO");
  }

  @Override
  String countVersions(String entity) {
    return "select count(*) from " + entity + "_AUD";
  }

  @Override
  List<?> history(Session session, Object key) {
    return AuditReaderFactory.get(session)
        .createQuery()
        .forRevisionsOfEntity(entrant.entity, false, true)
        .add(AuditEntity.id().eq(key))
        .getResultList();
  }

  /** The copies are the older ones, under revisions that its sequence never gives. */
  @Override
  void repeatFirstVersions(int version) {
    scratch.execute("insert into REVINFO (REV, REVTSTMP) values (%d, 0)".formatted(-version));
    scratch.execute(
        "insert into %s_AUD (%s, REV, REVTYPE) select %2$s, %3$d, 1 from %1$s"
            .formatted(table, ITEM_COLUMNS, -version));
  }

  @Override
  Item asOf(Session session, Object key, Instant time) {
    return AuditReaderFactory.get(session).find(entrant.entity, key, java.util.Date.from(time));
  }
}
