package dev.smartid.hibernate.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.Unit;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.hibernate.resource.jdbc.spi.StatementInspector;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.mariadb.jdbc.MariaDbDataSource;

/**
 * What the library writes for a Galera node, shown on a MariaDB that is made to answer as one. The
 * fault trials run on a real cluster.
 */
class GaleraTest extends DatabaseTest {
  private static final String SAFE = "useBulkStmtsForInserts=false";

  @Entity(name = "Ticket")
  @SmartEntity
  static class Ticket {
    @Id Long id = 1L;
  }

  @Entity(name = "Note")
  @SmartEntity
  static class Note {
    @Id
    @ComposedId(parent = "ticket")
    SmartId id;
  }

  @BeforeEach
  void onlyOnMariaDb() {
    assumeTrue(database == Database.MARIADB, "Galera is MariaDB's.");
  }

  @Test
  void aDriverThatCanMissAnAbortIsRefusedAndCommitsNothing() throws SQLException {
    for (String options :
        List.of(
            "useBulkStmtsForInserts=true",
            SAFE + "&useServerPrepStmts=true",
            SAFE + "&useBulkStmts=true")) {
      try (Unit node = node(options)) {
        assertThat(causeOf(SmartIdException.class, () -> node.run(em -> em.persist(new Ticket()))))
            .hasMessageContaining("Add " + SAFE + " to the JDBC URL");
      }
      assertThat(unit.count("Ticket")).isZero();
    }
  }

  @Test
  void attachingAChildAndRemovingItsParentWriteACommonKey() throws SQLException {
    SmartId ticket = save(new Ticket());
    unit.sql("create table written (history_key varchar(600))");
    unit.sql(
        "create trigger watch after insert on smartid_history for each row insert into written values (concat(new.entity_id, ' ', new.version_number))");

    try (Unit node = node(SAFE)) {
      List<Object> byAttach = keysWrittenBy(node, em -> smart(em).attach(ticket, new Note()));
      List<Object> byRemove = keysWrittenBy(node, em -> em.remove(em.find(Ticket.class, 1L)));
      restore(ticket);
      List<Object> byBulk =
          keysWrittenBy(node, em -> em.createQuery("delete from Ticket").executeUpdate());
      assertThat(List.of(byAttach, byRemove, byBulk)).allMatch(keys -> keys.contains("ticket@1 0"));
    }
    assertThat(versions(ticket)).map(EntityVersion::number).containsExactly(1L, 2L, 3L, 4L);
  }

  private Unit node(String options) throws SQLException {
    StatementInspector asNode = sql -> sql.contains("wsrep_on") ? "select 'wsrep_on', 'ON'" : sql;
    String url = scratch.url() + (scratch.url().contains("?") ? "&" : "?") + options;
    return new Unit(
        scratch,
        entities(),
        Map.of(
            "jakarta.persistence.nonJtaDataSource",
            new MariaDbDataSource(url),
            "hibernate.hbm2ddl.auto",
            "none",
            "hibernate.session_factory.statement_inspector",
            asNode));
  }

  private List<Object> keysWrittenBy(Unit node, Consumer<EntityManager> work) {
    unit.sql("delete from written");
    node.run(work);
    return unit.sql("select history_key from written");
  }
}
