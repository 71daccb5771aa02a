package dev.smartid.hibernate.relations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.IdempotentId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.SmartTag;
import dev.smartid.testing.Database;
import dev.smartid.testing.DatabaseTest;
import dev.smartid.testing.Scratch;
import dev.smartid.testing.Unit;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;

/** What must hold for any text in a derived key, a tag's name or a link's end. */
class RelationsPropertiesTest {
  private static final String SEED = "20261231";
  private static Scratch scratch;
  private static Unit unit;

  @Entity(name = "Pair")
  @SmartEntity
  static class Pair {
    @Id
    @IdempotentId({"first", "second", "fixed"})
    SmartId id;

    @Column(name = "one")
    String first;

    @Column(name = "two")
    String second;

    @Column(name = "three")
    int fixed;
  }

  @Entity(name = "Thing")
  @SmartEntity
  static class Thing {
    @Id SmartId id;
  }

  @Entity(name = "Tie")
  @SmartEntity
  static class Tie {
    @Id
    @ComposedId(
        parent = {"thing", "tie"},
        target = {"thing", "tie"})
    SmartId id;
  }

  @BeforeContainer
  static void start() {
    scratch = Database.H2.createScratch();
    unit =
        new Unit(
            scratch,
            DatabaseTest.entitiesIn(RelationsPropertiesTest.class),
            Map.of("smartid.tags.enabled", true));
  }

  @AfterContainer
  static void stop() {
    unit.close();
    scratch.close();
  }

  private static void rolledBack(Consumer<SmartSession> work) {
    try (EntityManager em = unit.factory().createEntityManager()) {
      em.getTransaction().begin();
      try {
        work.accept(SmartSession.of(em));
      } finally {
        em.getTransaction().rollback();
      }
    }
  }

  @Provide
  Arbitrary<String> keys() {
    return Arbitraries.strings().withChars("aA:@~_%.é").ofMinLength(1).ofMaxLength(4);
  }

  @Provide
  Arbitrary<List<String>> fields() {
    return Arbitraries.strings().withChars("a:").ofMaxLength(2).injectNull(0.2).list().ofSize(2);
  }

  @Provide
  Arbitrary<String> names() {
    return Arbitraries.strings().withChars("aZßẞςΣéÅǅŉ漢.@-").ofMinLength(1).ofMaxLength(30);
  }

  @Property(seed = SEED, tries = 300)
  void twoCreatesShareAKeyExactlyIfTheirFieldsAreEqual(
      @ForAll("fields") List<String> one, @ForAll("fields") List<String> other) {
    rolledBack(
        smart -> {
          List<Boolean> created =
              Stream.of(one, other)
                  .map(
                      fields -> {
                        Pair pair = new Pair();
                        pair.first = fields.get(0);
                        pair.second = fields.get(1);
                        return smart.persistOnce(pair).created();
                      })
                  .toList();
          assertThat(created).containsExactly(true, !one.equals(other));
        });
  }

  @Property(seed = SEED, tries = 200)
  void caseBlanksAndCompositionNeverMakeAnotherTag(@ForAll("names") String name) {
    rolledBack(
        smart -> {
          SmartTag tag = smart.tags().define(name);
          assertThat(
                  Stream.of(
                          name.toUpperCase(Locale.ROOT),
                          name.toLowerCase(Locale.ROOT),
                          "\u00a0" + name + " ",
                          Normalizer.normalize(name, Normalizer.Form.NFD))
                      .map(smart.tags()::define))
              .containsOnly(tag);
          assertThat(smart.tags().define(name + "x")).isNotSameAs(tag);
        });
  }

  @Property(seed = SEED, tries = 100)
  void aLinkIsFoundFromExactlyItsEndsEvenIfThoseAreLinks(
      @ForAll("keys") String first, @ForAll("keys") String second) {
    rolledBack(
        smart -> {
          List<SmartId> ends = new ArrayList<>();
          Stream.of(first, second)
              .distinct()
              .forEach(
                  key ->
                      ends.add(
                          smart
                              .upsert(Thing.class, SmartId.of("thing", key), thing -> {})
                              .entity()
                              .id));
          Tie inner = smart.link(ends.get(0), ends.get(ends.size() - 1), new Tie());
          Tie outer = smart.link(inner, inner, new Tie());
          assertThat(smart.linksFrom(ends.get(0), Tie.class)).containsExactly(inner);
          assertThat(smart.linksTo(ends.get(ends.size() - 1), Tie.class)).containsExactly(inner);
          assertThat(smart.linksFrom(inner, Tie.class)).containsExactly(outer);
          assertThat(smart.linksTo(inner, Tie.class)).containsExactly(outer);
        });
  }
}
