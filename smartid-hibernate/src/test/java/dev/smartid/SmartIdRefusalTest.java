package dev.smartid;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.UUID;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SmartIdRefusalTest {
  private static final SmartId ID = SmartId.of("a", 1);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      ""               | is empty
      "  "             | is empty
      message          | has no '@'
      @1               | has no type
      message@         | has no key
      a@@b             | empty segment
      1a@b             | '1a', which is not a type
      a@~zz            | malformed escape '~zz'
      a@b~4            | malformed escape '~4'
      a@~41            | needless escape ~41. Write it as 'A'
      a@~c3~ab         | lower-case escape ~c3. Write it as ~C3
      a@~C3            | not UTF-8
      a@~FF            | not UTF-8
      a@~C0~80         | not UTF-8
      a@~ED~A0~80      | not UTF-8
      a@~F4~90~80~80   | not UTF-8
      a@Zoë            | non-ASCII character 'ë'. Write it as ~C3~AB
      a@b c            | blank ' '. Write it as ~20
      a@b/c            | character '/'. Write it as ~2F
      user@j.doe@x.org | 'j.doe' where a type belongs
      a@1@b@2          | '1' where a type belongs
      l@a@1@2@3        | '1' where a type belongs
      l@a@1@b@2@c@3    | '1' where a type belongs
      l@a@1@b@Zo~C3~AB | escapes its target once more
      """)
  void parseNamesTheCause(String text, String cause) {
    refusal(() -> SmartId.parse(text)).hasMessageContaining(cause);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "1a", "a_b", "a@b", "é", " a", "a\n"})
  void everyFactoryChecksTheType(String type) {
    refusal(() -> SmartId.of(type, "1")).hasMessageContaining("not a type");
    refusal(() -> SmartId.random(type)).hasMessageContaining("not a type");
    refusal(() -> SmartId.external(type, "crm", "1")).hasMessageContaining("not a type");
    refusal(() -> ID.child(type)).hasMessageContaining("not a type");
    refusal(() -> ID.link(type, ID)).hasMessageContaining("not a type");
  }

  @Test
  void keysAndSourcesAreChecked() {
    refusal(() -> SmartId.of("a", "")).hasMessageContaining("Key is empty");
    refusal(() -> SmartId.external("a", "crm", "")).hasMessageContaining("Key is empty");
    refusal(() -> SmartId.external("a", "", "1")).hasMessageContaining("Source is empty");
    refusal(() -> SmartId.external("a", "old-crm", "1")).hasMessageContaining("has a hyphen");
  }

  @Test
  void halfACharacterIsRefusedRatherThanReplaced() {
    String half = "😀".substring(0, 1);
    refusal(() -> SmartId.of("a", half)).hasMessageContaining("unpaired surrogate");
    refusal(() -> SmartId.parse("a@" + half)).hasMessageContaining("unpaired surrogate");
  }

  @Test
  void typesStopAt63Characters() {
    assertThat(SmartId.of("t".repeat(63), 1).type()).hasSize(63);
    refusal(() -> SmartId.of("t".repeat(64), 1)).hasMessageContaining("63 at most");
  }

  @Test
  void idsStopAt512CharactersEscapesIncluded() {
    SmartId longest = SmartId.parse(" a@" + "k".repeat(510) + " ");
    assertThat(longest.toString()).hasSize(SmartId.MAX_LENGTH);
    refusal(() -> SmartId.parse(longest + "k"))
        .hasMessageContaining("513 characters; the limit is 512");
    refusal(() -> SmartId.of("a", " ".repeat(171))).hasMessageContaining("515 characters");
    refusal(() -> longest.child("b")).hasMessageContaining("514 characters");
    refusal(() -> ID.link("b", longest)).hasMessageContaining("518 characters");
  }

  @Test
  void idsStopAt16Segments() {
    SmartId deepest = SmartId.parse("a@".repeat(15) + "1");
    refusal(() -> SmartId.parse("a@" + deepest))
        .hasMessageContaining("17 segments; the limit is 16");
    refusal(() -> deepest.child("b")).hasMessageContaining("17 segments");
    refusal(() -> deepest.link("b", ID)).hasMessageContaining("19 segments");
  }

  @Test
  void hugeInputIsCutShort() {
    String huge = "a".repeat(10_000_000);
    String rest =
        " has 10000000 characters; the limit is 512. It begins '" + "a".repeat(64) + "...'.";
    refusal(() -> SmartId.parse(huge)).hasMessage("Id" + rest);
    refusal(() -> SmartId.of("a", huge)).hasMessage("Key" + rest);
    refusal(() -> SmartId.external("a", huge, "1")).hasMessage("Source" + rest);
    refusal(() -> SmartId.of(huge, 1)).message().hasSizeLessThan(200);
  }

  @Test
  void invisibleCharactersAreShownEscaped() {
    refusal(() -> SmartId.parse("a@b\r\nc\u2028\u200B\0d"))
        .hasMessageStartingWith("Id 'a@b\\u000D\\u000Ac\\u2028\\u200B\\u0000d'")
        .message()
        .hasLineCount(1);
  }

  @Test
  void aNullArgumentIsNamed() {
    assertNullRefused("text", () -> SmartId.parse(null));
    assertNullRefused("type", () -> SmartId.of(null, 1));
    assertNullRefused("key", () -> SmartId.of("a", (String) null));
    assertNullRefused("key", () -> SmartId.of("a", (UUID) null));
    assertNullRefused("key", () -> SmartId.external("a", "crm", null));
    assertNullRefused("source", () -> SmartId.external("a", null, "1"));
    assertNullRefused("type", () -> ID.child(null));
    assertNullRefused("target", () -> ID.link("l", null));
  }

  private static AbstractThrowableAssert<?, ?> refusal(ThrowingCallable call) {
    return assertThatThrownBy(call).isInstanceOf(InvalidSmartIdException.class);
  }

  private static void assertNullRefused(String name, ThrowingCallable call) {
    assertThatNullPointerException().isThrownBy(call).withMessage(name + " must not be null");
  }
}
