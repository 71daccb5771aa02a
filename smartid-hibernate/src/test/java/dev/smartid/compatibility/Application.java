package dev.smartid.compatibility;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.VersionQuery;
import dev.smartid.testing.Database;
import dev.smartid.testing.ManualClock;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.EntityManager;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A model on one database: what a release does to fill it, and what is asked about it later. */
abstract class Application implements AutoCloseable {
  final ManualClock clock = new ManualClock();
  final Unit unit;

  Application(
      Scratch scratch, String schemaAction, List<Class<?>> entities, Map<String, Object> settings) {
    Map<String, Object> all = new HashMap<>(settings);
    all.put("hibernate.hbm2ddl.auto", schemaAction);
    all.put("smartid.clock", clock);
    all.put("smartid.tags.enabled", "true");
    unit = new Unit(scratch, entities, all);
  }

  /** Names its files. */
  abstract String name();

  abstract void fill(Database database);

  /** Changes nothing. */
  abstract List<String> answers();

  SmartMaintenance maintenance() {
    return SmartMaintenance.of(unit.factory());
  }

  static SmartSession smart(EntityManager em) {
    return SmartSession.of(em);
  }

  void save(Object... entities) {
    unit.run(em -> Arrays.stream(entities).forEach(em::persist));
  }

  <T> void edit(Class<T> type, Object key, Consumer<T> change) {
    unit.run(em -> change.accept(em.find(type, key)));
  }

  void remove(Class<?> type, Object key) {
    unit.run(em -> em.remove(em.find(type, key)));
  }

  /** Returns the versions that the current tenant sees, by entity and in order. */
  Map<SmartId, List<EntityVersion>> versions() {
    Map<SmartId, List<EntityVersion>> versions = new TreeMap<>();
    unit.call(em -> smart(em).history().find(VersionQuery.all(), Answers.ALL)).stream()
        .sorted(Comparator.comparingLong(EntityVersion::number))
        .forEach(
            version ->
                versions.computeIfAbsent(version.id(), id -> new ArrayList<>()).add(version));
    return versions;
  }

  @Override
  public void close() {
    unit.close();
  }
}
