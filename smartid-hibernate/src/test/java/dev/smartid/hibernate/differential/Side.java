package dev.smartid.hibernate.differential;

import dev.smartid.annotations.Keep;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.EntityManager;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.hibernate.SessionFactory;

/** A database and a persistence unit with the model, plain or smart. */
final class Side implements AutoCloseable {
  private final Database database;
  private final Scratch scratch;
  private final ClassLoader loader;
  private final Unit unit;
  private Program program;
  private EntityManager em;

  /** What a call has shown, or how it has failed. */
  record Outcome(String seen, RuntimeException failure) {
    boolean failed() {
      return failure != null;
    }
  }

  Side(Database database, ClassLoader loader, String name) throws ClassNotFoundException {
    this.database = database;
    this.loader = loader;
    scratch = database.createScratch();
    unit =
        new Unit(
            scratch,
            DatabaseTest.entitiesIn(loader.loadClass(Library.class.getName())),
            Map.of(
                "hibernate.classLoaders", List.of(loader),
                "hibernate.cache.use_second_level_cache", "true",
                "hibernate.cache.use_query_cache", "true",
                "hibernate.cache.region_prefix", name,
                "hibernate.cache.region.factory_class", "jcache",
                "hibernate.javax.cache.missing_cache_strategy", "create"));
  }

  Unit unit() {
    return unit;
  }

  /** Starts a new program on empty tables. */
  void reset(Keep keep) throws ReflectiveOperationException {
    rollBack();
    unit.wipe(database);
    unit.factory().unwrap(SessionFactory.class).getCache().evictAllRegions();
    program =
        (Program)
            loader
                .loadClass(Calls.class.getName())
                .getConstructor(boolean.class)
                .newInstance(keep != Keep.TRASH);
  }

  void begin() {
    em = unit.factory().createEntityManager();
    em.getTransaction().begin();
  }

  Outcome step(long seed, Consumer<String> log) {
    return attempt(() -> program.step(em, seed, log));
  }

  Outcome flush() {
    return attempt(
        () -> {
          em.flush();
          return "";
        });
  }

  Outcome commit() {
    return attempt(
        () -> {
          em.getTransaction().commit();
          program.ended(true);
          return "";
        });
  }

  /** Ends the session, and its transaction unless that has committed. */
  void rollBack() {
    if (em != null && em.isOpen()) {
      if (em.getTransaction().isActive()) {
        em.getTransaction().rollback();
      }
      em.close();
      program.ended(false);
    }
  }

  List<String> everything() {
    return unit.call(program::everything);
  }

  private static Outcome attempt(Supplier<String> work) {
    try {
      return new Outcome(work.get(), null);
    } catch (RuntimeException e) {
      return new Outcome(null, e);
    }
  }

  @Override
  public void close() {
    rollBack();
    unit.close();
    scratch.close();
  }
}
