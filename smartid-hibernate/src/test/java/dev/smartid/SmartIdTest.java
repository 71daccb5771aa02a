package dev.smartid;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SmartIdTest {
  private static final SmartId CONTACT = SmartId.of("contact", 7);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      Az09._-  | Az09._-
      a@b      | a~40b
      Zoë      | Zo~C3~AB
      50%_off  | 50~25_off
      a/b      | a~2Fb
      '; drop  | ~27~3B~20drop
      😀       | ~F0~9F~98~80
      ~41      | ~7E41
      " a "    | ~20a~20
      """)
  void keysRoundTrip(String key, String segment) {
    SmartId id = SmartId.of("user", key);
    assertThat(id).hasToString("user@" + segment).isEqualTo(SmartId.parse("user@" + segment));
    assertThat(id.type()).isEqualTo("user");
    assertThat(id.key()).isEqualTo(key);
  }

  @Test
  void numbersAndUuidsHaveOneSpelling() {
    assertThat(SmartId.of("a", Long.MIN_VALUE)).hasToString("a@-9223372036854775808");
    assertThat(SmartId.of("a", UUID.fromString("0000000A-000B-000C-000D-00000000000E")))
        .hasToString("a@0000000a000b000c000d00000000000e");
  }

  @Test
  void randomKeysAreVersion7UuidsOfNow() {
    long before = System.currentTimeMillis();
    String key = SmartId.random("message").key();
    assertThat(key).matches("[0-9a-f]{12}7[0-9a-f]{3}[89ab][0-9a-f]{15}");
    assertThat(HexFormat.fromHexDigitsToLong(key, 0, 12))
        .isBetween(before, System.currentTimeMillis());
  }

  @Test
  void randomNeighboursDifferInEveryRandomBit() {
    List<String> keys = Stream.generate(() -> SmartId.random("a").key()).limit(200).toList();
    long high = 0;
    long low = 0;
    for (String key : keys) {
      high |=
          HexFormat.fromHexDigitsToLong(key, 12, 16)
              ^ HexFormat.fromHexDigitsToLong(keys.get(0), 12, 16);
      low |=
          HexFormat.fromHexDigitsToLong(key, 16, 32)
              ^ HexFormat.fromHexDigitsToLong(keys.get(0), 16, 32);
    }
    assertThat(keys).doesNotHaveDuplicates();
    assertThat(Long.bitCount(high) + Long.bitCount(low)).isEqualTo(74);
  }

  @Test
  void anExternalKeyEndsWithItsSource() {
    assertThat(SmartId.external("customer", "extern", "1001")).hasToString("customer@1001-extern");
    assertThat(SmartId.external("customer", "old crm", "a-b"))
        .hasToString("customer@a-b-old~20crm");
  }

  @Test
  void aChildKnowsItsParent() {
    SmartId email = CONTACT.child("email");
    assertThat(email).hasToString("email@contact@7");
    assertThat(email.type()).isEqualTo("email");
    assertThat(email.key()).isEqualTo("7");
    assertThat(email.parent()).contains(CONTACT);
    assertThat(CONTACT.parent()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
      contact@7,       tag@supplier,    l@contact@7@tag@supplier
      email@contact@7, tag@Zo~C3~AB,    l@email@contact@7@tag@Zo~7EC3~7EAB
      contact@7,       email@message@1, l@contact@7@email@message~401
      m@a@1@b@2,       m@a@1@b@c~403,   l@m@a@1@b@2@m@a~401~40b~40c~7E403
      """)
  void aLinkKnowsItsEnds(String from, String to, String text) {
    SmartId source = SmartId.parse(from);
    SmartId target = SmartId.parse(to);
    assertThat(source.link("l", target)).hasToString(text);
    assertThat(SmartId.parse(text).asLink()).isEqualTo(new SmartId.Link(source, target));
  }

  @Test
  void aLinkHasNoParentButMayBeOne() {
    SmartId link = CONTACT.link("tagLink", SmartId.of("tag", "supplier"));
    assertThat(link.parent()).isEmpty();
    assertThat(link.child("note").parent()).contains(link);
  }

  @Test
  void aTextThatFitsTwoFormsIsReadAsAsked() {
    SmartId id = SmartId.parse("a@b@c@d@e");
    assertThat(id.parent()).contains(SmartId.parse("b@c@d@e"));
    assertThat(id.asLink()).isEqualTo(new SmartId.Link(SmartId.of("b", "c"), SmartId.of("d", "e")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"a@1", "a@b@1", "a@b@c@1", "a@b@c@d@e~40", "a@b@c@d@~20"})
  void otherFormsAreNotLinks(String text) {
    SmartId id = SmartId.parse(text);
    assertThatThrownBy(id::asLink)
        .isInstanceOf(InvalidSmartIdException.class)
        .hasMessageContaining("not a link");
  }

  @Test
  void blanksAroundTheTextAreIgnored() {
    assertThat(SmartId.parse(" \t\u00A0\u2007contact@7\u202F\u3000\u0085\r\n")).isEqualTo(CONTACT);
    assertThat(SmartId.valueOf(" contact@7")).isEqualTo(CONTACT).hasSameHashCodeAs(CONTACT);
  }

  @Test
  void idsCompareByTextAndCase() {
    assertThat(SmartId.of("user", "Main")).isNotEqualTo(SmartId.of("user", "main"));
    assertThat(
            Stream.of("b@1", "a@a", "a@9", "a@Z", "a@10")
                .map(SmartId::parse)
                .sorted()
                .map(SmartId::toString))
        .containsExactly("a@10", "a@9", "a@Z", "a@a", "b@1");
  }

  @Test
  void survivesSerialisation() throws Exception {
    assertThat(deserialise(serialise(CONTACT))).isEqualTo(CONTACT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"contact@@", " ontact@7"})
  void deserialisationChecksTheText(String corrupt) throws IOException {
    String stream = serialise(CONTACT).replace("contact@7", corrupt);
    assertThatThrownBy(() -> deserialise(stream))
        .isInstanceOf(InvalidObjectException.class)
        .hasCauseInstanceOf(InvalidSmartIdException.class);
  }

  private static String serialise(Object value) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(value);
    }
    return bytes.toString(ISO_8859_1);
  }

  private static Object deserialise(String stream) throws IOException, ClassNotFoundException {
    try (ObjectInputStream in =
        new ObjectInputStream(new ByteArrayInputStream(stream.getBytes(ISO_8859_1)))) {
      return in.readObject();
    }
  }
}
