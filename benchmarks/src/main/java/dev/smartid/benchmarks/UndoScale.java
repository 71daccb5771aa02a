package dev.smartid.benchmarks;

import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.RepairReport;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.VersionQuery;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs a wrong bulk update over many rows, and has maintenance undo it. It needs a database without
 * a history table, and drops the tables that it has made.
 */
public final class UndoScale {
  /** One row in so many gets a later edit, which the undo must keep. */
  private static final int EDITED_EVERY = 100;

  private UndoScale() {}

  @Entity(name = "bench_category")
  @SmartEntity("category")
  static class Category {
    @Id long id = 1;
  }

  @Entity(name = "bench_product")
  @SmartEntity("product")
  static class Product {
    @Id long id;

    @Column(unique = true)
    @Nullable String code;

    @Nullable String name;
    long price;

    @ManyToOne(fetch = FetchType.LAZY)
    @Nullable Category category;
  }

  /** Takes a JDBC URL of PostgreSQL or MariaDB, and the number of rows. */
  public static void main(String[] arguments) {
    int rows = Integer.parseInt(arguments[1]);
    BenchmarkUnit.run(
        arguments[0],
        List.of(Category.class, Product.class),
        Map.of(),
        factory -> {
          fill(factory, arguments[0], rows);
          measure(factory, rows);
          check(factory, rows);
        });
  }

  private static void fill(EntityManagerFactory factory, String url, int rows) {
    boolean postgresql = url.startsWith("jdbc:postgresql");
    String numbers = postgresql ? "generate_series(1, %d) as numbers (seq)" : "seq_1_to_%d";
    factory.runInTransaction(em -> em.persist(new Category()));
    sql(
        factory,
        "insert into bench_product (id, code, name, price, category_id) select seq, concat('P-', seq), concat('Product ', seq), seq, 1 from "
            + numbers.formatted(rows));
    SmartMaintenance.of(factory).baseline();
    if (postgresql) {
      sql(factory, "analyze bench_product, smartid_history");
    }
  }

  private static void measure(EntityManagerFactory factory, int rows) {
    double update = seconds(() -> update(factory, "job", "set price = 0"));
    update(factory, "ann", "set name = 'Renamed' where mod(id, " + EDITED_EVERY + ") = 0");

    OldGeneration old = new OldGeneration();
    double undo =
        seconds(
            () -> {
              RepairReport report =
                  SmartMaintenance.of(factory).undo(VersionQuery.all().byActor("job"));
              require("undone rows", report.changed(), rows);
            });
    System.out.printf(
        Locale.ROOT,
        "%,d rows in a heap of %d MB: the undo took %.1f times the update's time (%.1f s against %.1f s), old generation at most %d MB%n",
        rows,
        BenchmarkUnit.heapMegabytes(),
        undo / update,
        undo,
        update,
        old.peakMegabytes());
  }

  private static void check(EntityManagerFactory factory, int rows) {
    int edited = rows / EDITED_EVERY;
    require("old prices", count(factory, "bench_product where price = id"), rows);
    require("later edits", count(factory, "bench_product where name = 'Renamed'"), edited);
    require(
        "versions",
        count(factory, "smartid_history where entity_type = 'product'"),
        3L * rows + edited);
    if (!SmartMaintenance.of(factory).verify().isClean()) {
      throw new IllegalStateException("verify() is not clean");
    }
    System.out.println("Every price is back, every later edit is kept, and verify() is clean.");
  }

  private static void update(EntityManagerFactory factory, String actor, String clauses) {
    factory.runInTransaction(
        em -> {
          SmartSession.of(em).actor(actor);
          em.createQuery("update bench_product " + clauses).executeUpdate();
        });
  }

  private static void sql(EntityManagerFactory factory, String sql) {
    factory.runInTransaction(em -> em.createNativeQuery(sql).executeUpdate());
  }

  private static long count(EntityManagerFactory factory, String from) {
    return factory
        .callInTransaction(
            em -> (Number) em.createNativeQuery("select count(*) from " + from).getSingleResult())
        .longValue();
  }

  private static double seconds(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e9;
  }

  private static void require(String what, long found, long expected) {
    if (found != expected) {
      throw new IllegalStateException(
          "Expected %d %s, but found %d".formatted(expected, what, found));
    }
  }
}
