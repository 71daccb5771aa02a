package dev.smartid.hibernate;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.internal.support.Json;
import jakarta.persistence.Access;
import jakarta.persistence.AccessType;
import jakarta.persistence.Column;
import jakarta.persistence.Convert;
import jakarta.persistence.Entity;
import jakarta.persistence.ForeignKey;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.Table;
import jakarta.persistence.Transient;
import java.util.Collections;
import java.util.Map;
import org.hibernate.annotations.TenantId;
import org.jspecify.annotations.Nullable;

/**
 * The link from an entity to a tag, such as {@code tagLink@contact@7@tag@supplier}, with the
 * application's own data. It is a smart entity like any other, which {@link Tags} creates. It goes
 * to the trash with the tagged entity, and returns with it.
 */
@Entity(name = "SmartTagLink")
@SmartEntity("tagLink")
@Table(name = "smartid_tag_link")
@Access(AccessType.FIELD)
public class TagLink {
  /** The most characters in the data, written as JSON. */
  public static final int MAX_DATA = 65_536;

  @Id
  @ComposedId(parent = ComposedId.ANY_TYPE, target = "tag")
  private @Nullable SmartId id;

  @ManyToOne(optional = false)
  @JoinColumn(name = "tag_id", foreignKey = @ForeignKey(name = "smartid_tag_link_tag"))
  private @Nullable SmartTag tag;

  @Column(name = "link_data", nullable = false)
  @Convert(disableConversion = true)
  private String data = "{}";

  @SuppressWarnings("unused") // queries join it to the tagged entity's own key
  @NotVersioned
  @Column(name = "entity_key", nullable = false)
  @Convert(disableConversion = true)
  private String entityKey = "";

  @SuppressWarnings("unused") // mapped at start-up, where the persistence unit has tenants
  @Transient
  @TenantId
  private @Nullable Object tenant;

  /** For Hibernate. */
  protected TagLink() {}

  /** Returns its id, which is made of the entity's and the tag's. */
  public SmartId id() {
    return requireNonNull(id);
  }

  /** Returns the id of the tagged entity. */
  public SmartId entity() {
    return id().asLink().source();
  }

  /** Returns the tag. */
  public SmartTag tag() {
    return requireNonNull(tag);
  }

  /**
   * Returns an unmodifiable copy of the data, as JSON has it: a whole number is an {@code Integer},
   * a {@code Long} or a {@code BigInteger}, by its size, and any other a {@code BigDecimal}.
   */
  public Map<String, @Nullable Object> data() {
    return Collections.unmodifiableMap(Json.read(data));
  }

  /**
   * Replaces the data. Values are text, numbers, booleans, null, and maps and collections of those.
   * Ids, UUIDs, enums and {@code java.time} values are kept as their text.
   *
   * @throws IllegalArgumentException if a value is anything else, or the JSON has more than {@value
   *     #MAX_DATA} characters
   */
  public void setData(Map<String, ?> data) {
    this.data = LinkData.write(data);
  }

  @Override
  public String toString() {
    return String.valueOf(id);
  }
}
