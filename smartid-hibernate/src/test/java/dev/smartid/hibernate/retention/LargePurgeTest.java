package dev.smartid.hibernate.retention;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.Retain;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.PurgeReport;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.Index;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.Table;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * A purge with so many candidates that it moves them to a temporary file. To try a larger one, set
 * {@code -Dsmartid.test.purged}, and give the JVM a small heap.
 */
class LargePurgeTest extends RetentionTest {
  private static final int NODES = Integer.getInteger("smartid.test.purged", 10_000);
  private static final int RING = 4;
  private static final int BLOCK = 1_000;

  @Entity(name = "Node")
  @SmartEntity
  @Retain(trashed = "P30D")
  @Table(indexes = @Index(columnList = "next_id"))
  static class Node {
    @Id Integer id;

    @ManyToOne(fetch = FetchType.LAZY)
    Node next;
  }

  /**
   * Most nodes refer to the one with half their number, so the references cross every batch. The
   * first few form a ring instead, and a live node holds the last one and all that it leads to.
   */
  @Test
  void referencesAndCyclesCountAcrossAllCandidates() {
    for (int first = 1; first <= NODES; first += BLOCK) {
      unit.sql(
          IntStream.range(first, Math.min(NODES + 1, first + BLOCK))
              .mapToObj(id -> "(%d, %s, %d)".formatted(id, id < 2 * RING + 2 ? null : id / 2, id))
              .collect(
                  Collectors.joining(
                      ",", "insert into Node (id, next_id, smartid_trashed) values ", "")));
    }
    unit.sql("update Node set next_id = mod(id, %d) + 1 where id <= %1$d".formatted(RING));
    unit.sql("insert into Node (id, next_id) values (0, %d)".formatted(NODES));
    maintenance().baseline();
    days(31);

    PurgeReport report = maintenance().purge();

    List<SmartId> kept =
        IntStream.iterate(NODES, id -> id > RING, id -> id < 2 * RING + 2 ? 0 : id / 2)
            .mapToObj(id -> SmartId.of("node", id))
            .toList();
    assertThat(report.held().keySet()).containsExactlyInAnyOrderElementsOf(kept);
    assertThat(holders(report.held().get(kept.get(1)))).containsExactly(kept.get(0));
    assertThat(report.purged().size()).isEqualTo(NODES - kept.size());
    assertThat(
            IntStream.range(1, report.purged().size())
                .filter(i -> report.purged().get(i - 1).compareTo(report.purged().get(i)) >= 0))
        .as("ids out of order")
        .isEmpty();
    assertThat(unit.count("Node")).isEqualTo(kept.size() + 1);
    assertThat(unit.count("smartid_trash")).isEqualTo(kept.size());
  }
}
