package dev.smartid.hibernate.randomized;

import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.testing.DatabaseTest;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random sequences of writes and of maintenance leave the rows, the visibility and the history that
 * {@link Model} predicts.
 *
 * <p>{@code -Dsmartid.test.seeds=500} runs more seeds, and {@code -Dsmartid.test.firstSeed=42} says
 * where they start. A seed takes the same steps on every database.
 */
class RandomizedTest extends DatabaseTest {
  private static final int SEEDS = 15;
  private static final int STEPS = 150;

  @Override
  protected List<Class<?>> entities() {
    return entitiesIn(Entities.class);
  }

  static LongStream seeds() {
    long first = Long.getLong("smartid.test.firstSeed", 1);
    return LongStream.range(first, first + Integer.getInteger("smartid.test.seeds", SEEDS));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void theDatabaseAgreesWithTheModel(long seed) {
    Model model = new Model();
    Operations operations =
        new Operations(
            unit, new Retention(SmartMaintenance.of(unit.factory()), clock, model), model, seed);
    try (operations) {
      pruning(
          () -> {
            operations.run(STEPS);
            return operations;
          });
    } catch (RuntimeException | AssertionError e) {
      throw new AssertionError(
          "Seed %d fails on %s. Repeat it with -Dsmartid.test.firstSeed=%1$d -Dsmartid.test.seeds=1.%n  %s%n%s"
              .formatted(seed, database, String.join("\n  ", operations.steps()), e),
          e);
    }
  }
}
