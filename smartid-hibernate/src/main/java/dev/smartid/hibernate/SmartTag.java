package dev.smartid.hibernate;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Access;
import jakarta.persistence.AccessType;
import jakarta.persistence.Column;
import jakarta.persistence.Convert;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import jakarta.persistence.Transient;
import java.util.Locale;
import java.util.regex.Pattern;
import org.hibernate.annotations.TenantId;
import org.jspecify.annotations.Nullable;

/**
 * A tag, such as {@code tag@supplier}. It is a smart entity like any other, with history and trash,
 * which {@link Tags} creates. Removing it hides all its links, and restoring it shows them again.
 */
@Entity(name = "SmartTag")
@SmartEntity("tag")
@Table(name = "smartid_tag")
@Access(AccessType.FIELD)
public class SmartTag {
  /** The most characters in a name. */
  public static final int MAX_NAME = 100;

  /** The most characters in a description. */
  public static final int MAX_DESCRIPTION = 2_000;

  private static final Pattern COLOR =
      Pattern.compile("#(\\p{XDigit}{3}|\\p{XDigit}{6})|[a-z]{3,20}");

  @Id private @Nullable SmartId id;

  @Column(name = "name", nullable = false)
  @Convert(disableConversion = true)
  private String name = "";

  @Column(name = "color", length = 20)
  @Convert(disableConversion = true)
  private @Nullable String color;

  @Column(name = "description")
  @Convert(disableConversion = true)
  private @Nullable String description;

  @SuppressWarnings("unused") // mapped at start-up, where the persistence unit has tenants
  @Transient
  @TenantId
  private @Nullable Object tenant;

  /** For Hibernate. */
  protected SmartTag() {}

  /** Returns its id, which is made of its name. */
  public SmartId id() {
    return requireNonNull(id);
  }

  /** Returns its name as it was first typed, without surplus blanks. */
  public String name() {
    return name;
  }

  /** Returns its colour, which is safe to write into CSS; null until one is set. */
  public @Nullable String color() {
    return color;
  }

  /** Returns its description; null until one is set. */
  public @Nullable String description() {
    return description;
  }

  /**
   * Sets the colour: {@code #rgb}, {@code #rrggbb} or a word such as {@code teal}, in either case.
   * A null or blank one clears it.
   *
   * @throws IllegalArgumentException if it is anything else
   */
  public void setColor(@Nullable String color) {
    String clean = color == null ? "" : color.strip().toLowerCase(Locale.ROOT);
    if (!clean.isEmpty() && !COLOR.matcher(clean).matches()) {
      throw new IllegalArgumentException(
          "The colour of %s must be #rgb, #rrggbb or a word such as teal.".formatted(id));
    }
    this.color = clean.isEmpty() ? null : clean;
  }

  /**
   * Sets or clears the description.
   *
   * @throws IllegalArgumentException if it is longer than {@value #MAX_DESCRIPTION} characters, or
   *     contains U+0000
   */
  public void setDescription(@Nullable String description) {
    if (description != null
        && (description.length() > MAX_DESCRIPTION || description.indexOf(0) >= 0)) {
      throw new IllegalArgumentException(
          "The description of %s must have at most %d characters, and no U+0000."
              .formatted(id, MAX_DESCRIPTION));
    }
    this.description = description;
  }

  @Override
  public String toString() {
    return name;
  }
}
