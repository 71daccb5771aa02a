package dev.smartid.hibernate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.hibernate.resource.jdbc.spi.StatementInspector;
import org.junit.jupiter.api.Test;

/**
 * What the library writes for a Galera node, shown on a MariaDB that is made to answer as one. The
 * fault trials run on a real cluster.
 */
class GaleraTest extends DatabaseTest {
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

  @Override
  protected Map<String, Object> settings() {
    StatementInspector asNode = sql -> sql.contains("wsrep_on") ? "select 'wsrep_on', 'ON'" : sql;
    return Map.of("hibernate.session_factory.statement_inspector", asNode);
  }

  @Test
  void attachingAChildAndRemovingItsParentWriteACommonKey() {
    assumeTrue(database == Database.MARIADB, "Galera is MariaDB's.");
    SmartId ticket = save(new Ticket());
    unit.sql("create table written (history_key varchar(600))");
    unit.sql(
        "create trigger watch after insert on smartid_history for each row insert into written values (concat(new.entity_id, ' ', new.version_number))");

    List<Object> byAttach = keysWrittenBy(em -> smart(em).attach(ticket, new Note()));
    List<Object> byRemove = keysWrittenBy(em -> em.remove(em.find(Ticket.class, 1L)));
    restore(ticket);
    List<Object> byBulk = keysWrittenBy(em -> em.createQuery("delete from Ticket").executeUpdate());

    assertThat(List.of(byAttach, byRemove, byBulk)).allMatch(keys -> keys.contains("ticket@1 0"));
    assertThat(versions(ticket)).map(EntityVersion::number).containsExactly(1L, 2L, 3L, 4L);
  }

  private List<Object> keysWrittenBy(Consumer<EntityManager> work) {
    unit.sql("delete from written");
    tx(work);
    return unit.sql("select history_key from written");
  }
}
