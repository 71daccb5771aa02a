package dev.smartid.benchmarks;

import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.ImportReport;
import dev.smartid.hibernate.Importer;
import dev.smartid.hibernate.SmartSession;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.hibernate.Session;
import org.hibernate.resource.jdbc.spi.StatementInspector;
import org.jspecify.annotations.Nullable;

/**
 * Imports many records twice, and then shows how the database plans the two directions of as many
 * links. It needs a database without a history table, and drops the tables that it has made.
 */
public final class ImportAndLinks {

  private static final int LINKS_PER_SOURCE = 10;
  private static final AtomicLong SELECTS = new AtomicLong();
  private static volatile String lastSelect = "";

  private ImportAndLinks() {}

  @Entity(name = "bench_customer")
  @SmartEntity("customer")
  static class Customer {
    @Id @Nullable SmartId id;
    @Nullable String name;
  }

  @Entity(name = "bench_referral")
  @SmartEntity("referral")
  static class Referral {
    @Id
    @ComposedId(parent = "customer", target = "customer")
    @Nullable SmartId id;
  }

  /** Takes a JDBC URL of PostgreSQL or MariaDB, and the number of records and of links. */
  public static void main(String[] arguments) {
    int rows = Integer.parseInt(arguments[1]);
    StatementInspector counter =
        sql -> {
          if (sql.startsWith("select")) {
            SELECTS.incrementAndGet();
            lastSelect = sql;
          }
          return sql;
        };
    BenchmarkUnit.run(
        arguments[0],
        List.of(Customer.class, Referral.class),
        Map.of("hibernate.session_factory.statement_inspector", counter),
        factory -> {
          System.out.printf(
              Locale.ROOT, "%,d records in a heap of %d MB%n", rows, BenchmarkUnit.heapMegabytes());
          importAll(factory, rows, "created", ImportReport::created);
          importAll(factory, rows, "unchanged", ImportReport::unchanged);
          explainLinks(factory, arguments[0].startsWith("jdbc:postgresql"), rows);
        });
  }

  private static void importAll(
      EntityManagerFactory factory, int rows, String result, ToLongFunction<ImportReport> count) {
    AtomicLong batches = new AtomicLong();
    SELECTS.set(0);
    OldGeneration old = new OldGeneration();
    ImportReport report =
        Importer.of(factory, Customer.class)
            .onProgress(soFar -> batches.incrementAndGet())
            .run(
                IntStream.range(0, rows).boxed(),
                ImportAndLinks::customer,
                (key, customer) -> customer.name = "Customer " + key);
    if (count.applyAsLong(report) != rows) {
      throw new IllegalStateException("Not every record was " + result + ": " + report);
    }
    System.out.printf(
        Locale.ROOT,
        "%-9s %,d selects in %,d batches, old generation at most %d MB%n",
        result,
        SELECTS.get(),
        batches.get(),
        old.peakMegabytes());
  }

  private static SmartId customer(int key) {
    return SmartId.external("customer", "extern", Integer.toString(key));
  }

  /** SQL writes the links, as only their number matters to the planner. */
  private static void explainLinks(EntityManagerFactory factory, boolean postgresql, int rows) {
    String numbers = postgresql ? "generate_series(0, %d) as numbers (seq)" : "seq_0_to_%d";
    factory.runInTransaction(
        em -> {
          em.createNativeQuery(
                  "insert into bench_referral (id) select concat('referral@customer@', seq % "
                      + rows / LINKS_PER_SOURCE
                      + ", '-extern@customer@', seq, '-extern') from "
                      + numbers.formatted(rows - 1))
              .executeUpdate();
          em.unwrap(Session.class)
              .doWork(
                  connection -> {
                    try (Statement statement = connection.createStatement()) {
                      statement.execute(
                          postgresql ? "analyze bench_referral" : "analyze table bench_referral");
                    }
                  });
        });
    SmartId id = customer(1);
    factory.runInTransaction(
        em -> {
          SmartSession smart = SmartSession.of(em);
          explain(
              em, "linksFrom", smart.linksFrom(id, Referral.class).size(), id, "smartid_source_");
          explain(em, "linksTo", smart.linksTo(id, Referral.class).size(), id, "smartid_target_");
        });
  }

  private static void explain(EntityManager em, String call, int found, SmartId id, String index) {
    List<?> rows =
        em.createNativeQuery("explain " + lastSelect).setParameter(1, id).getResultList();
    String plan = Arrays.deepToString(rows.toArray());
    System.out.printf(Locale.ROOT, "%-9s found %d by %s%n", call, found, plan);
    if (found == 0 || !plan.contains(index) || plan.contains(", ALL, ")) {
      throw new IllegalStateException(call + " does not use its index.");
    }
  }
}
