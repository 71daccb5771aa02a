package dev.smartid.hibernate.internal.model;

import java.util.Locale;
import java.util.regex.Pattern;

/** Decides from the words in a field's name whether the field is likely a secret. */
final class SecretNames {
  private static final Pattern WORD_BOUNDARY =
      Pattern.compile("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[^A-Za-z]+");

  /** Words that make a key, a code or a hash secret. A sort key or a country code is not. */
  private static final String PURPOSE =
      "\\b(reset|activation|verification|verify|confirmation|confirm|recovery|backup|security|access"
          + "|auth|authentication|authorization|unlock|login|invite|invitation|remember( me)?"
          + "|mfa|two factor|one time)";

  private static final String KEY_PURPOSE =
      "(api|private|\\b(encryption|decryption|signing|session|master|shared|licen[cs]e|client|app"
          + "|consumer|webhook|hmac|aes|ssh|crypto|cipher))";

  /** Secrets that may consist of digits alone. */
  private static final String CODE =
      "(\\b(pin|puk|[th]?otp|cvv|cvc|cvn|pass ?code)( ?(code|number))?|\\b(cc|card) ?number|"
          + PURPOSE
          + " ?code)";

  private static final Pattern NUMBER = Pattern.compile(CODE + "$");

  private static final Pattern TEXT =
      Pattern.compile(
          String.join(
              "|",
              "pass(word|wd|phrase|code)|\\bpass (word|phrase|code|hash)",
              "(^|\\b(user|db|admin|smtp|mail|ftp|proxy|hashed) )pass$",
              "(secret|token|credential)s?(hash|key|value)?\\b",
              "\\b(pwd?|jwt|[th]?otp|cvv|cvc)\\b|\\bsalt$",
              CODE + "s?( (hash|digest|value|block|encrypted))?$",
              PURPOSE + " ?(key|hash|digest|answer)s?\\b",
              KEY_PURPOSE + " ?keys?\\b",
              "\\b(seed|recovery) phrase"));

  /**
   * A name with such an ending, like {@code tokenType}, describes a secret and does not contain
   * one.
   */
  private static final Pattern DESCRIPTION =
      Pattern.compile(
          " (type|kind|status|algorithm|policy|format|name|label|count|length|enabled|required"
              + "|at|on|date|time|expiry)$");

  private SecretNames() {}

  /** Whether text or bytes under this name are likely a secret. */
  static boolean fitsText(String name) {
    String words = words(name);
    return TEXT.matcher(words).find() && !DESCRIPTION.matcher(words).find();
  }

  /** Whether a whole number under this name is likely a secret, and not a count. */
  static boolean fitsNumber(String name) {
    return NUMBER.matcher(words(name)).find();
  }

  private static String words(String name) {
    return WORD_BOUNDARY.matcher(name).replaceAll(" ").strip().toLowerCase(Locale.ROOT);
  }
}
