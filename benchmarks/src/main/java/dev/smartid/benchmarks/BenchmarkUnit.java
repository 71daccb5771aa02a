package dev.smartid.benchmarks;

import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.PersistenceConfiguration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The persistence unit of one benchmark, whose tables last as long as its run. */
final class BenchmarkUnit {
  private BenchmarkUnit() {}

  /** Creates the tables, runs the work and drops them. It fails if any of them exists. */
  static void run(
      String url,
      List<Class<?>> entities,
      Map<String, ?> settings,
      Consumer<EntityManagerFactory> work) {
    Logger.getLogger("").setLevel(Level.WARNING);
    PersistenceConfiguration configuration =
        new PersistenceConfiguration("benchmark")
            .properties(settings)
            .property(PersistenceConfiguration.JDBC_URL, url)
            .property("hibernate.hbm2ddl.auto", "create-only")
            .property("hibernate.hbm2ddl.halt_on_error", true);
    entities.forEach(configuration::managedClass);
    try (EntityManagerFactory factory = configuration.createEntityManagerFactory()) {
      try {
        work.accept(factory);
      } finally {
        factory.getSchemaManager().drop(false);
      }
    }
  }

  static long heapMegabytes() {
    return Runtime.getRuntime().maxMemory() >> 20;
  }
}
