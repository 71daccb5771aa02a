package dev.smartid;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class SmartIdPropertiesTest {
  private static final String SEED = "20240607";

  @Property(seed = SEED)
  void anyKeyRoundTrips(@ForAll("keys") String key) {
    String text = SmartId.of("a", key).toString();
    assertThat(text).matches("a@([A-Za-z0-9._-]|~[0-9A-F]{2})+");
    assertThat(SmartId.parse(text).key()).isEqualTo(key);
  }

  @Property(seed = SEED)
  void anyIdRoundTrips(@ForAll("ids") SmartId id) {
    assertThat(SmartId.parse(id.toString())).isEqualTo(id);
  }

  @Property(seed = SEED)
  void parentUndoesChild(@ForAll("ids") SmartId id, @ForAll("types") String type) {
    assertThat(id.child(type).parent()).contains(id);
  }

  @Property(seed = SEED)
  void asLinkUndoesLink(@ForAll("ids") SmartId source, @ForAll("ids") SmartId target) {
    assertThat(SmartId.parse(source.link("l", target).toString()).asLink())
        .isEqualTo(new SmartId.Link(source, target));
  }

  @Property(seed = SEED, tries = 50)
  void distinctKeysAndSourcesMakeDistinctIds(@ForAll("keySets") Set<String> keys) {
    List<String> sources = keys.stream().filter(key -> !key.contains("-")).toList();
    assertThat(keys.stream().map(key -> SmartId.of("a", key))).doesNotHaveDuplicates();
    assertThat(
            keys.stream()
                .flatMap(key -> sources.stream().map(source -> SmartId.external("a", source, key))))
        .doesNotHaveDuplicates();
  }

  @Property(seed = SEED, tries = 50)
  void distinctEndsMakeDistinctChildrenAndLinks(@ForAll("idSets") Set<SmartId> ids) {
    assertThat(ids.stream().map(id -> id.child("a"))).doesNotHaveDuplicates();
    assertThat(ids.stream().flatMap(source -> ids.stream().map(target -> source.link("a", target))))
        .doesNotHaveDuplicates();
  }

  @Property(seed = SEED, tries = 5000)
  void anyTextIsRefusedOnOneLineOrIsWhatTheFactoriesMake(@ForAll("texts") String text) {
    SmartId id;
    try {
      id = SmartId.parse(text);
    } catch (InvalidSmartIdException e) {
      assertThat(e.getMessage()).hasSizeLessThan(400).doesNotContainPattern("\\R|\\p{Cc}");
      return;
    }
    assertThat(id).hasToString(text.strip());
    assertThat(remake(id)).isEqualTo(id);
  }

  private static SmartId remake(SmartId id) {
    if (id.toString().indexOf('@') == id.toString().lastIndexOf('@')) {
      return SmartId.of(id.type(), id.key());
    }
    return id.parent()
        .map(parent -> remake(parent).child(id.type()))
        .orElseGet(
            () -> remake(id.asLink().source()).link(id.type(), remake(id.asLink().target())));
  }

  @Provide
  Arbitrary<String> types() {
    return Arbitraries.of("a", "b", "A1");
  }

  @Provide
  Arbitrary<String> keys() {
    Arbitrary<String> unicode =
        Arbitraries.integers()
            .between(0, Character.MAX_CODE_POINT)
            .filter(c -> Character.getType(c) != Character.SURROGATE)
            .map(Character::toString);
    return joined(Arbitraries.oneOf(unicode, Arbitraries.strings().ascii().ofLength(1)), "", 20);
  }

  @Provide
  Arbitrary<Set<String>> keySets() {
    return confusableKeys().set().ofSize(25);
  }

  @Provide
  Arbitrary<SmartId> ids() {
    return idsUpToDepth(2).withoutEdgeCases();
  }

  @Provide
  Arbitrary<Set<SmartId>> idSets() {
    return ids().set().ofSize(25);
  }

  /** Noise, and segments that are or nearly are valid, in any order. */
  @Provide
  Arbitrary<String> texts() {
    Arbitrary<String> valid =
        Arbitraries.of("a", "b", "c", "d", "1", "a~401", "~20", "~7E20", "~C3~AB");
    Arbitrary<String> odd =
        Arbitraries.of("a", "", " ", "\n", "~", "~41", "~c3", "~C3", "~AB", "é");
    return Arbitraries.oneOf(
        Arbitraries.strings(),
        joined(valid, "@", 9),
        joined(joined(odd, "", 2), "@", 3).map(rest -> " a@" + rest));
  }

  private Arbitrary<SmartId> idsUpToDepth(int depth) {
    Arbitrary<SmartId> simple = Combinators.combine(types(), confusableKeys()).as(SmartId::of);
    if (depth == 0) {
      return simple;
    }
    Arbitrary<SmartId> inner = idsUpToDepth(depth - 1);
    return Arbitraries.oneOf(
        simple,
        Combinators.combine(inner, types()).as(SmartId::child),
        Combinators.combine(inner, types(), inner).as(SmartId::link));
  }

  /** Keys that look like types, separators and escapes, so that a collision would be met. */
  private static Arbitrary<String> confusableKeys() {
    return joined(Arbitraries.of("a", "b", "1", "-", "@", "~", "40", "~40", "é"), "", 3);
  }

  private static Arbitrary<String> joined(Arbitrary<String> part, String separator, int most) {
    return part.list().ofMinSize(1).ofMaxSize(most).map(parts -> String.join(separator, parts));
  }
}
