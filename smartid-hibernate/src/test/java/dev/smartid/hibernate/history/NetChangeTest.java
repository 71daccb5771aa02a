package dev.smartid.hibernate.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.SmartEvent;
import dev.smartid.hibernate.SmartListener;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.OverwritesNewerRows;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Version;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A version and an event stand for one change, however the row and its last version are spelled.
 */
class NetChangeTest extends DatabaseTest {
  private final List<SmartEvent> events = new CopyOnWriteArrayList<>();

  @SmartEntity
  @Entity(name = "Login")
  static class Login {
    @Id Long id = 1L;
    @Version int revision;
    String city = "Oslo";
    @NotVersioned int visits;
  }

  @SmartEntity
  @Entity(name = "Code")
  static class Code {
    @Id String id;
    String phone = "1";
    String city = "Oslo";
  }

  @Override
  protected Map<String, Object> settings() {
    return Map.of("smartid.listeners", (SmartListener) events::add);
  }

  @Test
  void anUpdateThatChangesNothingMakesNoVersionOfAnEarlierUnversionedChange() {
    SmartId id = save(new Login());
    edit(Login.class, id, login -> login.visits++);

    tx(em -> em.createQuery("update Login set city = 'Oslo'").executeUpdate());

    assertThat(versions(id)).hasSize(1);
  }

  @Test
  void norOfAFieldThatTheModelHasDropped() {
    SmartId id = save(code("a"));
    unit.sql("update smartid_history set state = replace(state, '\"city', '\"age\":1,\"city')");

    tx(em -> em.createQuery("update Code set city = 'Oslo'").executeUpdate());

    assertThat(versions(id)).hasSize(1);
    edit(Code.class, id, code -> code.city = "Rome");
    assertThat(versions(id)).hasSize(2);
  }

  @Test
  void rowsThatAreRemovedUnderAnotherSpellingOfTheirKeysHaveOneEventEach() {
    tx(em -> IntStream.range(0, 20).forEach(i -> em.persist(code("a" + i))));
    String prefix = database.isInnoDb() ? "A" : "a";
    events.clear();

    tx(em -> IntStream.range(0, 20).forEach(i -> em.remove(em.find(Code.class, prefix + i))));

    assertThat(events).hasSize(20);
  }

  /**
   * On MariaDB the transaction's snapshot lacks the other's version, and the row looks unchanged.
   */
  @ParameterizedTest
  @ValueSource(ints = {1, 20})
  @OverwritesNewerRows
  void sqlThatTakesBackAnothersEditIsNotTheNextEditors(int rows) {
    tx(em -> IntStream.range(0, rows).forEach(i -> em.persist(code("a" + i))));
    SmartId id = SmartId.of("code", "a0");

    tx(
        em -> {
          List<Code> loaded = em.createQuery("from Code", Code.class).getResultList();
          edit(Code.class, id, code -> code.phone = "2");
          unit.sql("update Code set phone = '1'");
          loaded.forEach(code -> code.city = "Rome");
        });

    assertThat(versions(id))
        .extracting(version -> version.kind() + " " + version.json())
        .endsWith(
            "BASELINE {\"city\":\"Oslo\",\"phone\":\"1\"}",
            "CHANGED {\"city\":\"Rome\",\"phone\":\"1\"}");
  }

  private static Code code(String id) {
    Code code = new Code();
    code.id = id;
    return code;
  }
}
