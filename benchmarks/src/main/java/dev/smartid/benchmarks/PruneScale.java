package dev.smartid.benchmarks;

import dev.smartid.SmartId;
import dev.smartid.annotations.Retain;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.PruneReport;
import dev.smartid.hibernate.SmartMaintenance;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Prunes a number of versions on PostgreSQL, and then ten times as many. It needs a database
 * without a history table, and drops the tables that it has made.
 */
public final class PruneScale {
  private static final int MEGABYTE = 1 << 20;

  /** How many versions each entity has before its last. */
  private static final int OLD = 10;

  private PruneScale() {}

  @Entity(name = "bench_pruned")
  @SmartEntity("item")
  @Retain(versions = 1)
  static class Item {
    @Id @Nullable SmartId id;
    int stock;
  }

  /** Takes a JDBC URL of PostgreSQL, and the smaller number of versions. */
  public static void main(String[] arguments) {
    int versions = Integer.parseInt(arguments[1]);
    BenchmarkUnit.run(
        arguments[0],
        List.of(Item.class),
        Map.of(),
        factory -> {
          System.out.printf(
              Locale.ROOT,
              "In a heap of %d MB, after a run to warm up:%n",
              BenchmarkUnit.heapMegabytes());
          prune(factory, versions / OLD);
          double small = report(versions, prune(factory, versions / OLD));
          double large = report(10 * versions, prune(factory, 10 * versions / OLD));
          System.out.printf(
              Locale.ROOT, "Ten times the versions took %.1f times as long.%n", large / small);
        });
  }

  private record Run(double seconds, long heap) {}

  private static double report(int versions, Run run) {
    System.out.printf(
        Locale.ROOT,
        "%,10d versions in %5.1f s, with %d MB in use half-way%n",
        versions,
        run.seconds,
        run.heap / MEGABYTE);
    return run.seconds;
  }

  private static Run prune(EntityManagerFactory factory, int entities) {
    fill(factory, entities);
    long versions = (long) entities * OLD;
    long[] heapAndPause = new long[2];
    SmartMaintenance maintenance =
        SmartMaintenance.of(factory)
            .onProgress(
                progress -> {
                  if (heapAndPause[0] == 0 && progress.done() >= versions / 2) {
                    long paused = System.nanoTime();
                    System.gc();
                    heapAndPause[0] =
                        ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
                    heapAndPause[1] = System.nanoTime() - paused;
                  }
                });
    long start = System.nanoTime();
    PruneReport report = maintenance.prune();
    double seconds = (System.nanoTime() - start - heapAndPause[1]) / 1e9;

    long left = count(factory, "smartid_history");
    if (report.removed() != versions
        || left != entities
        || count(factory, "smartid_history where version_number <= " + OLD) != 0) {
      throw new IllegalStateException(report + " left " + left + " versions");
    }
    return new Run(seconds, heapAndPause[0]);
  }

  /** As in a real table, the versions lie in the order of their time, and not by entity. */
  private static void fill(EntityManagerFactory factory, int entities) {
    String sql =
        String.format(
            Locale.ROOT,
            """
        truncate bench_pruned, smartid_history;
        insert into bench_pruned (id, stock, smartid_version)
          select 'item@' || lpad(to_hex(n), 32, '0'), %2$d, %2$d from generate_series(1, %1$d) n;
        insert into smartid_history (entity_id, tenant, version_number, entity_type, change_number, changed_at, block_number, action, state)
          select 'item@' || lpad(to_hex(i %% %1$d + 1), 32, '0'), '', i / %1$d + 1, 'item', i,
            timestamptz '2020-01-01 00:00Z' + i * interval '1 second', 0,
            case when i < %1$d then 2 else 3 end, '{"stock":' || i / %1$d + 1 || '}'
          from generate_series(0, %1$d * %2$d - 1) i;
        analyze smartid_history
        """,
            entities,
            OLD + 1);
    factory.runInTransaction(
        em ->
            em.<Connection>runWithConnection(
                connection -> {
                  try (Statement statement = connection.createStatement()) {
                    statement.execute(sql);
                  }
                }));
  }

  private static long count(EntityManagerFactory factory, String from) {
    Number count =
        factory.callInTransaction(
            em -> (Number) em.createNativeQuery("select count(*) from " + from).getSingleResult());
    return count.longValue();
  }
}
