package dev.smartid.hibernate.internal.history.store;

import dev.smartid.InvalidInputException;
import dev.smartid.InvalidSmartIdException;
import dev.smartid.SmartId;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The place of a version in the order by time, which the history's indexes have. */
public record VersionCursor(Instant at, int block, SmartId id, String tenant, long number) {
  private static final HexFormat HEX = HexFormat.of();

  /** A hyphen sorts before the digits, so a shorter id or tenant comes first. */
  private static final Pattern TEXT =
      Pattern.compile(
          "(\\p{XDigit}{16})(\\p{XDigit}{8})-(\\p{XDigit}+)-(\\p{XDigit}*)-(\\p{XDigit}{16})");

  public static VersionCursor of(StoredVersion stored) {
    return new VersionCursor(
        stored.transaction().at(), stored.block(), stored.id(), stored.tenant(), stored.number());
  }

  /**
   * Reads what {@link #text} wrote.
   *
   * @throws InvalidInputException if it is anything else
   */
  static VersionCursor parse(String text) {
    Matcher parts = TEXT.matcher(text);
    if (!parts.matches()) {
      throw invalid();
    }
    try {
      String tenant = decode(parts.group(4));
      if (tenant.indexOf(0) >= 0) {
        throw invalid();
      }
      return new VersionCursor(
          Instant.EPOCH.plus(
              HexFormat.fromHexDigitsToLong(parts.group(1)) ^ Long.MIN_VALUE, ChronoUnit.MICROS),
          HexFormat.fromHexDigits(parts.group(2)),
          SmartId.parse(decode(parts.group(3))),
          tenant,
          HexFormat.fromHexDigitsToLong(parts.group(5)));
    } catch (IllegalArgumentException | InvalidSmartIdException e) {
      throw invalid();
    }
  }

  /** Texts sort as their places do. */
  public String text() {
    return String.join(
        "-",
        HEX.toHexDigits(TransactionInfo.microsOf(at) ^ Long.MIN_VALUE) + HEX.toHexDigits(block),
        encode(id.toString()),
        encode(tenant),
        HEX.toHexDigits(number));
  }

  private static String encode(String text) {
    return HEX.formatHex(text.getBytes(StandardCharsets.UTF_8));
  }

  private static String decode(String digits) {
    return new String(HEX.parseHex(digits), StandardCharsets.UTF_8);
  }

  private static InvalidInputException invalid() {
    return new InvalidInputException(
        "Invalid cursor. Pass the whole text of a version's cursor(), or a change id.");
  }
}
