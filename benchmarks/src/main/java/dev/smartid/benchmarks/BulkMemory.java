package dev.smartid.benchmarks;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.VerifyReport;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.MappedSuperclass;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Runs one bulk insert, update and delete over many rows, on a smart entity and on a plain twin. It
 * needs a database without a history table, and drops the tables that it has made.
 */
public final class BulkMemory {

  private BulkMemory() {}

  @MappedSuperclass
  abstract static class Item {
    @Id @Nullable SmartId id;
    @Nullable String name;
    int stock;
  }

  @Entity(name = "bench_smart")
  @SmartEntity("item")
  static class Smart extends Item {}

  @Entity(name = "bench_plain")
  static class Plain extends Item {}

  @Entity(name = "bench_source")
  static class Source extends Item {}

  /** Takes a JDBC URL of PostgreSQL or MariaDB, and the number of rows. */
  public static void main(String[] arguments) {
    int rows = Integer.parseInt(arguments[1]);
    BenchmarkUnit.run(
        arguments[0],
        List.of(Smart.class, Plain.class, Source.class),
        Map.of(),
        factory -> {
          fillSource(factory, arguments[0], rows);
          System.out.printf(
              Locale.ROOT, "%,d rows in a heap of %d MB%n", rows, BenchmarkUnit.heapMegabytes());
          compare(
              factory,
              rows,
              "insert into %s (id, name, stock) select id, name, stock from bench_source");
          compare(factory, rows, "update %s set stock = stock + 1");
          compare(factory, rows, "delete from %s");
          check(factory, rows);
        });
  }

  /** Ids as long as random ones, and as hard to compress. */
  private static void fillSource(EntityManagerFactory factory, String url, int rows) {
    String numbers =
        url.startsWith("jdbc:postgresql")
            ? "generate_series(1, %d) as numbers (seq)"
            : "seq_1_to_%d";
    String sql =
        "insert into bench_source (id, name, stock) select concat('item@', md5(concat(seq))), concat('Item ', seq), 0 from "
            + numbers.formatted(rows);
    factory.runInTransaction(em -> em.createNativeQuery(sql).executeUpdate());
  }

  private static void compare(EntityManagerFactory factory, int rows, String hql) {
    double plain = seconds(factory, rows, hql.formatted("bench_plain"));
    OldGeneration old = new OldGeneration();
    double smart = seconds(factory, rows, hql.formatted("bench_smart"));
    System.out.printf(
        Locale.ROOT,
        "%-6s %5.1f times plain's time (%.1f s against %.1f s), old generation at most %d MB%n",
        hql.substring(0, "insert".length()),
        smart / plain,
        smart,
        plain,
        old.peakMegabytes());
  }

  private static double seconds(EntityManagerFactory factory, int rows, String hql) {
    long start = System.nanoTime();
    int count = factory.callInTransaction(em -> em.createQuery(hql).executeUpdate());
    if (count != rows) {
      throw new IllegalStateException(hql + " wrote " + count + " rows");
    }
    return (System.nanoTime() - start) / 1e9;
  }

  private static void check(EntityManagerFactory factory, int rows) {
    Number versions =
        factory.callInTransaction(
            em ->
                (Number)
                    em.createNativeQuery("select count(*) from smartid_history").getSingleResult());
    VerifyReport report = SmartMaintenance.of(factory).verify();
    if (versions.longValue() != 3L * rows || report.checked() != rows || !report.isClean()) {
      throw new IllegalStateException(
          versions + " versions, and " + report.differing().size() + " rows that differ");
    }
    System.out.println("Every row has its three versions, and verify() is clean.");
  }
}
