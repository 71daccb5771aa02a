package dev.smartid.spring.internal.idempotency;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.smartid.spring.internal.idempotency.MemberSorter.Member;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * The hash of a JSON document, whatever its white space, order of members and spelling of numbers.
 * It is part of stored fingerprints, so it must stay the same in every release.
 */
final class JsonHash {
  private final JsonParser parser;
  private final MemberSorter members;

  private JsonHash(JsonParser parser, MemberSorter members) {
    this.parser = parser;
    this.members = members;
  }

  /** Returns null unless the input is one JSON value in which no object repeats a name. */
  static @Nullable String of(InputStream json) {
    // A shared factory would keep the names of one request's members in memory after it.
    JsonFactory factory =
        JsonFactory.builder().disable(JsonFactory.Feature.INTERN_FIELD_NAMES).build();
    try (JsonParser parser = factory.createParser(json);
        MemberSorter members = new MemberSorter()) {
      if (parser.nextToken() == null) {
        return null;
      }
      String hash = new JsonHash(parser, members).hashOfValue();
      return parser.nextToken() == null ? hash : null;
    } catch (IOException | NumberFormatException malformed) {
      return null; // the handler's reader will say what is wrong
    }
  }

  private String hashOfValue() throws IOException {
    Sha256 hash = new Sha256();
    addValue(hash);
    return hash.hex();
  }

  private void addValue(Sha256 hash) throws IOException {
    JsonToken token = parser.currentToken();
    if (token == JsonToken.START_OBJECT) {
      addObject(hash);
    } else if (token == JsonToken.START_ARRAY) {
      hash.add("array");
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        addValue(hash);
      }
      hash.add("end");
    } else if (token.isNumeric()) {
      hash.add("number");
      hash.add(canonical(parser.getDecimalValue()));
    } else {
      hash.add(token == JsonToken.VALUE_STRING ? "string" : "literal");
      int length = parser.getTextLength();
      // By itself, the parser checks the exact length only when it makes a String.
      parser.streamReadConstraints().validateStringLength(length);
      parser.getText(hash.startText(length));
    }
  }

  private void addObject(Sha256 hash) throws IOException {
    members.startObject();
    int count = 0;
    for (; parser.nextToken() != JsonToken.END_OBJECT; count++) {
      String name = parser.currentName();
      parser.nextToken();
      members.add(new Member(name, hashOfValue()));
    }
    hash.add("object");
    hash.add(count);
    String previousName = null;
    for (Iterator<Member> sorted = members.endObject(); sorted.hasNext(); ) {
      Member member = sorted.next();
      if (member.name().equals(previousName)) {
        throw new JsonParseException(parser, "Readers differ on which of two members counts.");
      }
      hash.add(member.name());
      hash.add(member.valueHash());
      previousName = member.name();
    }
  }

  /** Unlike stripTrailingZeros, this takes linear time and no exponent overflows. */
  private static String canonical(BigDecimal number) {
    String digits = number.unscaledValue().toString();
    String significant = StringUtils.trimTrailingCharacter(digits, '0');
    return number.signum() == 0
        ? "0"
        : significant + "e" + ((long) digits.length() - significant.length() - number.scale());
  }
}
