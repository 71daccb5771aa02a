package dev.smartid;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serial;
import java.io.Serializable;
import java.util.HexFormat;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An id that says what it names. Its text is segments joined by {@code @}, in one of three forms:
 *
 * <ul>
 *   <li>simple, a type and a key: {@code message@123};
 *   <li>composed, a type and the parent's id: {@code email@message@123};
 *   <li>link, a type, the source's id and the target's: {@code tagLink@contact@7@tag@supplier}.
 * </ul>
 *
 * <p>A type is an ASCII letter, then ASCII letters and digits, 63 at most. A key is any non-empty
 * text: {@code A-Z a-z 0-9 . _ -} stand for themselves, and every other byte of its UTF-8 is
 * written {@code ~XX}. So an id goes into a URL, file name or header as it is.
 *
 * <p>Each id has exactly one text. Ids are equal when their texts are, case included, and sort by
 * their texts. They are immutable and safe to share between threads. Jackson 2 and 3 read and write
 * them as strings.
 *
 * <p>The text does not always tell the form: {@code a@b@c@d@e} may be composed, or link {@code b@c}
 * to {@code d@e}. An entity type has one form, and {@link #parent()} and {@link #asLink()} trust
 * the caller to know it.
 *
 * <p>A null argument throws {@link NullPointerException}, except in {@link #equals}.
 */
public final class SmartId implements Comparable<SmartId>, Serializable {
  /** The most characters in an id's text, escapes included. */
  public static final int MAX_LENGTH = 512;

  /** The most segments in an id's text. */
  public static final int MAX_SEGMENTS = 16;

  @Serial private static final long serialVersionUID = 1L;

  private final String text;

  private SmartId(String text) {
    Grammar.checkLimits(text);
    this.text = text;
  }

  /**
   * Reads what {@link #toString()} wrote. Blanks around the text are ignored, Unicode's included.
   * It accepts exactly the ids that the other methods of this class can make; whether an entity has
   * the type, and in this form, is not its business.
   *
   * @throws InvalidSmartIdException if the text is not an id; the message names the cause
   */
  @JsonCreator
  public static SmartId parse(String text) {
    String stripped = Blanks.strip(requireNonNull(text, "text must not be null"));
    Grammar.checkId(stripped);
    return new SmartId(stripped);
  }

  /**
   * The same as {@link #parse}, under the name that binding frameworks look for.
   *
   * @throws InvalidSmartIdException if the text is not an id
   */
  public static SmartId valueOf(String text) {
    return parse(text);
  }

  /**
   * Makes a simple id with a chosen key. Pass the key unescaped: {@link #key()} returns it exactly,
   * neither trimmed nor normalised.
   *
   * @throws InvalidSmartIdException if the type is malformed, the key is empty or holds an unpaired
   *     surrogate, or the id would be too long
   */
  public static SmartId of(String type, String key) {
    Grammar.checkType(type);
    Grammar.checkKey(key);
    return new SmartId(type + '@' + Escaping.escape(key));
  }

  /**
   * Makes a simple id whose key is the number in plain decimal.
   *
   * @throws InvalidSmartIdException if the type is malformed
   */
  public static SmartId of(String type, long key) {
    return of(type, Long.toString(key));
  }

  /**
   * Makes a simple id whose key is the UUID as 32 lower-case hex digits.
   *
   * @throws InvalidSmartIdException if the type is malformed
   */
  public static SmartId of(String type, UUID key) {
    requireNonNull(key, "key must not be null");
    HexFormat hex = HexFormat.of();
    return of(
        type,
        hex.toHexDigits(key.getMostSignificantBits())
            + hex.toHexDigits(key.getLeastSignificantBits()));
  }

  /**
   * Makes a simple id whose key is a new version 7 UUID. The key shows the millisecond it was made
   * in, and sorts by it. Its other 74 bits are securely random, so one id does not give away its
   * neighbours, and ids of the same millisecond have no particular order.
   *
   * @throws InvalidSmartIdException if the type is malformed
   */
  public static SmartId random(String type) {
    return of(type, UuidV7.next());
  }

  /**
   * Makes the id of a record imported from another system: {@code external("customer", "extern",
   * "1001")} is {@code customer@1001-extern}. The key may hold hyphens and the source may not, so
   * different pairs make different ids.
   *
   * @throws InvalidSmartIdException if the source is empty or holds a hyphen, or for the reasons of
   *     {@link #of(String, String)}
   */
  public static SmartId external(String type, String source, String key) {
    Grammar.checkSource(source);
    Grammar.checkKey(key);
    return of(type, key + '-' + source);
  }

  /**
   * Makes the id of this entity's child of the given type: the {@code email} of {@code message@1}
   * is {@code email@message@1}.
   *
   * @throws InvalidSmartIdException if the type is malformed, or the id would pass a limit
   */
  public SmartId child(String type) {
    Grammar.checkType(type);
    return new SmartId(type + '@' + text);
  }

  /**
   * Makes the id of a link from this id to the target: {@code tagLink@contact@7@tag@supplier}.
   * Either end may have any form. The target's text after its first {@code @} is escaped once more,
   * so the target is always the last two segments and different pairs make different ids.
   *
   * @throws InvalidSmartIdException if the type is malformed, or the id would pass a limit
   */
  public SmartId link(String type, SmartId target) {
    Grammar.checkType(type);
    requireNonNull(target, "target must not be null");
    return new SmartId(
        type + '@' + text + '@' + target.type() + '@' + Escaping.escape(target.afterType()));
  }

  /** Returns the first segment. */
  public String type() {
    return text.substring(0, text.indexOf('@'));
  }

  /**
   * Returns the last segment, unescaped. For a link that is the target's text after its first
   * {@code @}; the target's own key is {@code asLink().target().key()}.
   */
  public String key() {
    return Escaping.unescape(text.substring(text.lastIndexOf('@') + 1));
  }

  /**
   * Reads this id as a composed one, undoing {@link #child}. The result is empty if the text cannot
   * be read so, as with every simple id. A link has no parent, but its text may look composed: ask
   * only for a type that you know is not a link.
   */
  public Optional<SmartId> parent() {
    String parent = afterType();
    return Grammar.isId(parent) ? Optional.of(new SmartId(parent)) : Optional.empty();
  }

  /**
   * Reads this id as a link, undoing {@link #link}.
   *
   * @throws InvalidSmartIdException if the text cannot be read as a link
   */
  public Link asLink() {
    int sourceStart = text.indexOf('@') + 1;
    int keyStart = text.lastIndexOf('@') + 1;
    int sourceEnd = text.lastIndexOf('@', keyStart - 2);
    if (sourceEnd > sourceStart) {
      String source = text.substring(sourceStart, sourceEnd);
      String target = text.substring(sourceEnd + 1, keyStart) + key();
      if (Grammar.isId(source) && Grammar.isId(target)) {
        return new Link(new SmartId(source), new SmartId(target));
      }
    }
    throw new InvalidSmartIdException(
        "Id "
            + Excerpt.of(text)
            + " is not a link. A link is a type and two ids, as in tagLink@contact@7@tag@supplier.");
  }

  /** Compares the texts by ASCII code, so {@code a@10} comes before {@code a@9}. */
  @Override
  public int compareTo(SmartId other) {
    return text.compareTo(other.text);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SmartId id && text.equals(id.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  /** Returns the id's text, which {@link #parse} reads. */
  @JsonValue
  @Override
  public String toString() {
    return text;
  }

  private String afterType() {
    return text.substring(text.indexOf('@') + 1);
  }

  @Serial
  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    in.defaultReadObject();
    if (text == null) {
      throw new InvalidObjectException("A serialised SmartId has no text.");
    }
    try {
      Grammar.checkId(text);
    } catch (InvalidSmartIdException e) {
      InvalidObjectException refusal = new InvalidObjectException(e.getMessage());
      refusal.initCause(e);
      throw refusal;
    }
  }

  /**
   * The two ends of a link.
   *
   * @param source the id that {@link SmartId#link} was called on
   * @param target the id that was passed to it
   */
  public record Link(SmartId source, SmartId target) {
    /** Refuses a missing end. */
    public Link {
      requireNonNull(source, "source must not be null");
      requireNonNull(target, "target must not be null");
    }
  }
}
