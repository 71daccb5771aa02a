package dev.smartid.benchmarks.comparison;

import dev.smartid.SmartId;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import java.time.Instant;
import java.util.List;
import org.hibernate.Session;

/** SmartId, with its defaults. */
final class SmartContender extends Contender {
  SmartContender(Entrant entrant, Scratch scratch) {
    super(entrant, scratch);
  }

  @Override
  List<String> historyTables() {
    return scratch.tables("smartid_");
  }

  @Override
  String countVersions(String entity) {
    return "select count(*) from smartid_history where entity_type = '" + entity + "'";
  }

  @Override
  Object key(long number) {
    return SmartId.parse(
        entrant == Entrant.CAPTURE
            ? Item.idOf(number).replace("item@", "seen@")
            : Item.idOf(number));
  }

  @Override
  List<?> history(Session session, Object key) {
    return SmartSession.of(session).history().versions((SmartId) key);
  }

  @Override
  Item asOf(Session session, Object key, Instant time) {
    return SmartSession.of(session)
        .history()
        .asOf(entrant.entity, (SmartId) key, time)
        .orElseThrow();
  }

  @Override
  void repeatFirstVersions(int version) {
    String columns =
        "entity_id, tenant, entity_type, changed_at, change_number, block_number, state";
    scratch.execute(
        "insert into smartid_history (%s, version_number, action) select %1$s, %2$d, 3 from smartid_history where version_number = 1"
            .formatted(columns, version));
  }

  /** Fails unless each row equals its last version. */
  void verify() {
    if (!SmartMaintenance.of(factory).verify().isClean()) {
      throw new IllegalStateException("SmartId's rows and versions differ.");
    }
  }
}
