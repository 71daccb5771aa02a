package dev.smartid.hibernate.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.annotations.Keep;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.VerifyReport;
import dev.smartid.hibernate.differential.Side.Outcome;
import dev.smartid.testing.Database;
import dev.smartid.testing.OnEveryDatabase;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random programs of ordinary JPA calls see the same results and the same failures with and without
 * the annotation, whatever it keeps. {@link Differences} has the exceptions.
 *
 * <p>{@code -Dsmartid.test.seeds=500} runs more seeds, and {@code -Dsmartid.test.firstSeed=42} says
 * where they start.
 */
@OnEveryDatabase
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class DifferentialTest {
  private static final int SEEDS = 2;
  private static final int TRANSACTIONS = 40;
  private static final int MOST_STEPS = 5;

  @Parameter Database database;

  private final Map<Keep, Side> smartSides = new EnumMap<>(Keep.class);
  private final List<String> log = new ArrayList<>();
  private Side plain;

  @BeforeParameterizedClassInvocation
  void start(Database target) throws ClassNotFoundException {
    plain = new Side(target, getClass().getClassLoader(), "plain");
    for (Keep keep : Keep.values()) {
      smartSides.put(keep, new Side(target, new AnnotatingLoader(keep), keep.name()));
    }
  }

  @AfterParameterizedClassInvocation
  void stop() {
    smartSides.values().forEach(Side::close);
    smartSides.clear();
    plain.close();
  }

  /** Each choice gets programs of its own. */
  static Stream<Arguments> programs() {
    long first = Long.getLong("smartid.test.firstSeed", 1);
    return LongStream.range(first, first + Integer.getInteger("smartid.test.seeds", SEEDS))
        .boxed()
        .flatMap(seed -> Stream.of(Keep.values()).map(keep -> Arguments.of(keep, seed)));
  }

  @ParameterizedTest(name = "{0}, seed {1}")
  @MethodSource("programs")
  void theAnnotationChangesNothing(Keep keep, long seed) throws ReflectiveOperationException {
    Side smart = smartSides.get(keep);
    Random random = new Random(seed * 31 + keep.name().hashCode());
    plain.reset(keep);
    smart.reset(keep);
    log.clear();
    try {
      int commits = 0;
      for (int i = 0; i < TRANSACTIONS; i++) {
        commits += transaction(keep, smart, random) ? 1 : 0;
        assertThat(smart.everything()).containsExactlyElementsOf(plain.everything());
      }
      assertThat(commits).as("commits").isGreaterThan(TRANSACTIONS / 4);
      assertThat(SmartMaintenance.of(smart.unit().factory()).verify())
          .matches(VerifyReport::isClean);
    } catch (RuntimeException | AssertionError e) {
      throw new AssertionError(
          "Seed %d differs with Keep.%s on %s. Repeat it with -Dsmartid.test.firstSeed=%1$d -Dsmartid.test.seeds=1.%n  %s%n%s"
              .formatted(seed, keep, database, String.join("\n  ", log), e),
          e);
    }
  }

  /** Runs a transaction on both sides in step, and returns whether it has committed. */
  private boolean transaction(Keep keep, Side smart, Random random) {
    log.add("BEGIN");
    plain.begin();
    smart.begin();
    try {
      for (long seed : random.longs(1 + random.nextInt(MOST_STEPS)).toArray()) {
        if (!compare(keep, smart, plain.step(seed, log::add), smart.step(seed, line -> {}))) {
          return false;
        }
      }
      log.add("COMMIT");
      Outcome actual = smart.commit();
      if (actual.failed() && Differences.mayRefuse(keep, actual.failure())) {
        log.add("REFUSED");
        return false;
      }
      Outcome expected = plain.commit();

      assertThat(actual.failed())
          .as("fails, with %s and %s", expected, actual)
          .isEqualTo(expected.failed());
      return compare(keep, smart, expected, actual);
    } finally {
      plain.rollBack();
      smart.rollBack();
    }
  }

  /**
   * Returns whether the transaction goes on. Where one side fails first, the other must by its
   * flush.
   */
  private boolean compare(Keep keep, Side smart, Outcome expected, Outcome actual) {
    if (!expected.failed() && !actual.failed()) {
      assertThat(actual.seen()).isEqualTo(expected.seen());
      return true;
    }
    if (expected.failed()
        && Differences.mayAllow(keep, log.get(log.size() - 1), expected.failure())) {
      return false;
    }
    RuntimeException smartFailure = (actual.failed() ? actual : smart.flush()).failure();
    RuntimeException plainFailure = (expected.failed() ? expected : plain.flush()).failure();
    log.add("FAILED");
    if (smartFailure == null
        || !(Differences.mayRefuse(keep, smartFailure)
            || (plainFailure != null && Differences.agree(plainFailure, smartFailure)))) {
      throw new AssertionError(
          "Plain Hibernate throws %s, and the library %s"
              .formatted(
                  plainFailure == null ? null : Differences.cause(plainFailure),
                  smartFailure == null ? null : Differences.cause(smartFailure)),
          smartFailure == null ? plainFailure : smartFailure);
    }
    return false;
  }
}
