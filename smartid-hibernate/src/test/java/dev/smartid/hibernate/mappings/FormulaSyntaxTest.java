package dev.smartid.hibernate.mappings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.smartid.MappingRefusedException;
import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.Database;
import dev.smartid.testing.Unit;
import jakarta.persistence.Entity;
import java.util.List;
import java.util.Map;
import org.hibernate.annotations.Formula;
import org.junit.jupiter.api.Test;

/** Formulas whose tables are harder to find. */
class FormulaSyntaxTest extends MappingTest {

  @Entity(name = "Score")
  @SmartEntity
  static class Score extends Keyed {}

  @Entity(name = "Board")
  static class Board extends Keyed {
    @Formula("(select percentile_disc(1.0) within group (order by s.id) from Score s)")
    Long highest;
  }

  interface Nested {
    @Entity(name = "League")
    class League extends Keyed {
      @Formula(
          "(select count(*) from ((Score s join League a on a.id = s.id) join League b on b.id = s.id))")
      long scores;
    }
  }

  @Test
  void aJoinInTwoPairsOfParenthesesIsRefused() {
    List<Class<?>> classes = List.of(Score.class, Nested.League.class);

    assertThat(
            causeOf(
                    MappingRefusedException.class,
                    () -> new Unit(scratch, classes, Map.of()).close())
                .faults())
        .singleElement()
        .asString()
        .contains("League.scores", "s.smartid_trashed = 0");
  }

  @Test
  void anOrderedSetFunctionDoesNotSeeTrashedRows() {
    assumeThat(database).as("has such a function").isIn(Database.H2, Database.POSTGRESQL);
    save(with(1, new Score()), with(2, new Score()));
    tx(em -> em.persist(with(1, new Board())));
    remove(SmartId.of("score", 2));

    assertThat(query("select highest from Board")).isEqualTo(List.of(1L));
  }
}
