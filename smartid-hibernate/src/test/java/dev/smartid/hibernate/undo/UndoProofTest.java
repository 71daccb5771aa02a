package dev.smartid.hibernate.undo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.TrashedException;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.OnConflict;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.RepairReport;
import dev.smartid.hibernate.SmartMaintenance;
import dev.smartid.hibernate.UndoReport;
import dev.smartid.hibernate.VersionQuery;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.OrderColumn;
import jakarta.persistence.Version;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.hibernate.Hibernate;
import org.hibernate.Session;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs random transactions, and compares what their undos leave with what the application saw
 * earlier. {@code -Dsmartid.test.seeds=500} runs more seeds, and {@code
 * -Dsmartid.test.firstSeed=42} says where they start.
 */
class UndoProofTest extends UndoTestBase {
  private static final int TRANSACTIONS = 12;
  private static final Pattern ID = Pattern.compile("\"([a-zA-Z]+@[^\"]+)\"");

  private final List<String> log = new ArrayList<>();

  /** A transaction that has made versions, and the numbers of its steps that did something. */
  private record Done(VersionQuery query, List<Long> steps, List<String> stateBefore) {}

  @Override
  protected List<Class<?>> entities() {
    return entitiesIn(Trade.class);
  }

  static LongStream seeds() {
    long first = Long.getLong("smartid.test.firstSeed", 1);
    return LongStream.range(first, first + Integer.getInteger("smartid.test.seeds", 1));
  }

  @BeforeEach
  void forgetLog() {
    log.clear();
  }

  /** The second half undoes the undos, and so passes through the states once more. */
  @ParameterizedTest
  @MethodSource("seeds")
  void undoingFromTheNewestBackPassesThroughEveryStateAndSoDoesUndoingTheUndos(long seed) {
    Deque<Done> done = new ArrayDeque<>(run(seed, 3, 14));
    List<String> state = state();
    for (int pass = 0; pass < 2; pass++) {
      Deque<Done> undos = new ArrayDeque<>();
      while (!done.isEmpty()) {
        Done newest = done.removeLast();
        log.add("undo " + newest.steps);
        boolean loaded = (seed + pass) % 2 == 0;
        undos.add(
            new Done(
                loaded ? undoWithAllLoaded(newest) : logged(() -> undoing(newest.query)),
                newest.steps,
                state));
        state = state();
        assertSame(state, newest.stateBefore);
      }
      done = undos;
    }
  }

  /** Unlike above, later work stays, so that merges and skips are undone too. */
  @ParameterizedTest
  @MethodSource("seeds")
  void undoingAnUndoOfAnyTransactionGivesTheStateBeforeIt(long seed) {
    List<Done> done = run(seed, 3, 8);
    List<String> before = state();
    Random random = new Random(seed);
    for (Done any : done) {
      OnConflict onConflict = random.nextBoolean() ? OnConflict.SKIP : OnConflict.OVERWRITE_OR_SKIP;
      log.add("undo " + any.steps + " " + onConflict);
      UndoReport preview = preview(any.query, onConflict);
      VersionQuery undo =
          logged(
              () ->
                  by(
                      "admin",
                      em ->
                          assertThat(smart(em).history().undo(any.query, onConflict))
                              .isEqualTo(preview)));
      assertThat(versionsOf(undo))
          .extracting(EntityVersion::id)
          .as("%s", log)
          .containsAll(preview.removed())
          .containsAll(preview.restored());
      logged(() -> undoing(undo));
      assertSame(state(), before);
    }
  }

  /** The smallest batches leave the most to their order. */
  @ParameterizedTest
  @MethodSource("seeds")
  void maintenanceUndoesInBatchesWhatOneTransactionWould(long seed) {
    List<Done> done = run(seed, 4, 6);
    Random random = new Random(seed);
    SmartMaintenance maintenance = SmartMaintenance.of(unit.factory()).withBatchSize(1);
    for (int round = 0; round < 2; round++) {
      int first = random.nextInt(TRANSACTIONS - 4);
      VersionQuery later = VersionQuery.all().byActor("job").after(done.get(first).query.change());
      VersionQuery query = round == 0 ? later.before(done.get(first + 4).query.change()) : later;
      log.add("repair after " + first + " in round " + round);
      VersionQuery whole =
          logged(() -> by("admin", em -> smart(em).history().undo(query, OnConflict.SKIP)));
      List<String> expected = state();
      logged(() -> undoing(whole));

      RepairReport rehearsal = logged(() -> maintenance.dryRun().undo(query, OnConflict.SKIP));
      RepairReport report = logged(() -> maintenance.undo(query, OnConflict.SKIP));

      log.add(report.toString());
      assertSame(state(), expected);
      assertThat(report)
          .as("%s", log)
          .usingRecursiveComparison()
          .comparingOnlyFields("changed", "removed", "restored")
          .isEqualTo(rehearsal);
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void undoingATransactionThatNothingLaterTouchedEqualsARunWithoutIt(long seed) {
    int ids = 9;
    List<Done> done = run(seed, ids, 2);
    Done oldest = done.get(done.size() - 1);
    Set<String> touchedLater = new HashSet<>();
    for (int i = done.size() - 1; i >= 0; i--) {
      Set<String> touched = touchedBy(done.get(i).query);
      if (Collections.disjoint(touched, touchedLater)) {
        oldest = done.get(i);
      }
      touchedLater.addAll(touched);
    }
    Done left = oldest;
    log.add("undo " + left.steps);
    logged(() -> undoing(left.query));
    List<String> undone = state();

    unit.wipe(database);
    tx(em -> TradeSteps.populate(em, ids));
    done.stream()
        .filter(other -> !other.equals(left))
        .forEach(
            other ->
                tx(em -> other.steps.forEach(step -> new TradeSteps(em, seed, step, ids).run())));

    assertSame(undone, state());
  }

  /** The entities and collections that the session has loaded must show the result too. */
  private VersionQuery undoWithAllLoaded(Done done) {
    return logged(
        () ->
            by(
                "admin",
                em -> {
                  stateIn(em);
                  smart(em).history().undo(done.query);
                  assertSame(stateIn(em), done.stateBefore);
                }));
  }

  private List<Done> run(long seed, int ids, int mostSteps) {
    tx(em -> TradeSteps.populate(em, ids));
    Random random = new Random(seed);
    List<Done> done = new ArrayList<>();
    List<String> state = state();
    for (long first = 0; done.size() < TRANSACTIONS; first += mostSteps) {
      long[] numbers = LongStream.range(first, first + 1 + random.nextInt(mostSteps)).toArray();
      Map<Long, String> steps = new TreeMap<>();
      try {
        VersionQuery query =
            job(
                em ->
                    LongStream.of(numbers)
                        .forEach(
                            number ->
                                steps.compute(
                                    number,
                                    (same, none) -> new TradeSteps(em, seed, number, ids).run())));
        if (query.change() != null) {
          log.add(
              steps
                  + " "
                  + versionsOf(query).stream()
                      .map(version -> version.id() + " " + version.action())
                      .toList());
          done.add(new Done(query, List.copyOf(steps.keySet()), state));
          state = state();
        }
      } catch (TrashedException keptByTheTrash) {
        log.add("rolled back");
      }
    }
    return done;
  }

  /** The entities that a transaction changed, and those that they named before or afterwards. */
  private Set<String> touchedBy(VersionQuery query) {
    Set<String> touched = new HashSet<>();
    for (EntityVersion version : versionsOf(query)) {
      touched.add(version.id().toString());
      if (version.id().type().matches("rating|tagLink")) {
        touched.add(version.id().asLink().source().toString());
        touched.add(version.id().asLink().target().toString());
      } else {
        version.id().parent().ifPresent(parent -> touched.add(parent.toString()));
      }
      versions(version.id()).stream()
          .filter(
              other -> other.number() == version.number() || other.number() == version.number() - 1)
          .forEach(
              other -> ID.matcher(other.json()).results().forEach(id -> touched.add(id.group(1))));
    }
    return touched;
  }

  private List<EntityVersion> versionsOf(VersionQuery query) {
    return get(em -> smart(em).history().find(query, Paging.oldest(1_000)));
  }

  private <T> T logged(Supplier<T> work) {
    try {
      return work.get();
    } catch (RuntimeException | AssertionError e) {
      throw new AssertionError(e + "\n" + String.join("\n", log), e);
    }
  }

  private void assertSame(List<String> actual, List<String> expected) {
    logged(
        () ->
            assertThat(actual.stream().filter(line -> !expected.contains(line)))
                .containsExactlyElementsOf(
                    expected.stream().filter(line -> !actual.contains(line)).toList()));
  }

  /** Every field of every live entity as the application sees it, but for {@code @Version}s. */
  private List<String> state() {
    return get(UndoProofTest::stateIn);
  }

  private static List<String> stateIn(EntityManager em) {
    em.unwrap(Session.class).setFetchBatchSize(50);
    return em.createQuery("from java.lang.Object", Object.class).getResultList().stream()
        .map(Hibernate::unproxy)
        .map(entity -> smart(em).idOf(entity) + fieldsOf(em, entity))
        .sorted()
        .toList();
  }

  private static String fieldsOf(EntityManager em, Object entity) {
    Map<String, String> fields = new TreeMap<>();
    for (Class<?> type = entity.getClass(); type != Object.class; type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers()) && !field.isAnnotationPresent(Version.class)) {
          field.setAccessible(true);
          try {
            fields.put(
                field.getName(),
                describe(em, field.get(entity), field.isAnnotationPresent(OrderColumn.class)));
          } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
          }
        }
      }
    }
    return fields.toString();
  }

  private static String describe(EntityManager em, Object value, boolean ordered) {
    if (value instanceof Collection<?> members) {
      Stream<String> texts = members.stream().map(member -> describe(em, member, false));
      return (ordered ? texts : texts.sorted()).toList().toString();
    }
    if (value instanceof Map<?, ?> entries) {
      return new TreeMap<>(entries).toString();
    }
    if (value instanceof String text && text.length() > 100) {
      return text.length() + " times " + text.hashCode();
    }
    return value != null && Hibernate.getClassLazy(value).isAnnotationPresent(Entity.class)
        ? smart(em).idOf(value).toString()
        : String.valueOf(value);
  }
}
