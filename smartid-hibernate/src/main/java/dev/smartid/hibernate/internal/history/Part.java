package dev.smartid.hibernate.internal.history;

import static java.util.Objects.requireNonNull;

import dev.smartid.SmartId;
import dev.smartid.hibernate.internal.model.Association;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.sql.SqlColumn;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.EmbeddableMappingType;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.descriptor.WrapperOptions;
import org.jspecify.annotations.Nullable;

/** How a piece of an entity's state gets from its columns into a document. */
sealed interface Part {
  /** The values that a part is encoded from. */
  interface Source {
    @Nullable Object column(SqlColumn column);

    /** The encoded elements of a collection. Only an entity's own row has any. */
    default List<@Nullable Object> elements(Many collection) {
      throw new IllegalStateException("JPA allows no collection inside a collection");
    }
  }

  @Nullable Object encode(Source source);

  /** This part and those inside it, except the elements of collections. */
  default Stream<Part> flatten() {
    return Stream.of(this);
  }

  /** The columns that {@link #encode} reads. */
  default Stream<SqlColumn> columns() {
    return flatten().filter(Stored.class::isInstance).map(part -> ((Stored) part).column());
  }

  /** A named part of an entity or embeddable. */
  record Member(AttributeMapping attribute, Part part) {
    String name() {
      return attribute.getAttributeName();
    }

    static void encodeAll(List<Member> members, Source source, Map<String, @Nullable Object> json) {
      for (Member member : members) {
        if (!(member.part instanceof Inverse)) {
          json.put(member.name(), member.part.encode(source));
        }
      }
    }
  }

  /** A part with one column. */
  sealed interface Stored extends Part {
    SqlColumn column();

    @Nullable Object encodeValue(@Nullable Object value);

    @Override
    default @Nullable Object encode(Source source) {
      return encodeValue(source.column(column()));
    }
  }

  /** A basic value. */
  record Basic(SqlColumn column, ValueCodec codec) implements Stored {
    @Override
    public @Nullable Object encodeValue(@Nullable Object value) {
      return codec.encode(value);
    }
  }

  /**
   * A foreign key. It is written as an id, or as {@code {"key": ..}} if the target has none, so
   * that old documents still read once the target has been annotated.
   */
  record Reference(
      SqlColumn column,
      ValueCodec codec,
      EntityPersister target,
      @Nullable SmartType type,
      boolean lazy)
      implements Stored {
    static final String KEY = "key";

    @Override
    public @Nullable Object encodeValue(@Nullable Object key) {
      if (key == null) {
        return null;
      }
      return type == null
          ? Collections.singletonMap(KEY, codec.encode(key))
          : type.row(key).id().toString();
    }

    Object decodeKey(Object json, WrapperOptions options) {
      if (json instanceof Map<?, ?> plain) {
        return requireNonNull(codec.decode(plain.get(KEY), options));
      }
      SmartId id = SmartId.parse(json.toString());
      return Optional.ofNullable(type)
          .flatMap(smart -> smart.rowSpelledBy(id))
          .orElseThrow(
              () -> new IllegalArgumentException(id + " is no id of " + target.getEntityName()))
          .key();
    }
  }

  /** An embeddable. Like Hibernate, it takes one whose parts are all null for null. */
  record Embedded(EmbeddableMappingType type, List<Member> members) implements Part {
    @Override
    public @Nullable Object encode(Source source) {
      Map<String, @Nullable Object> json = new LinkedHashMap<>();
      Member.encodeAll(members, source, json);
      return json.values().stream().allMatch(Objects::isNull) ? null : json;
    }

    @Override
    public Stream<Part> flatten() {
      return Stream.concat(
          Stream.of(this), members.stream().flatMap(member -> member.part().flatten()));
    }
  }

  /**
   * A collection that the entity owns.
   *
   * @param key the owner's column in the table that holds the elements
   * @param index the position in a list, or the key in a map
   */
  record Many(PluralAttributeMapping attribute, SqlColumn key, Part element, @Nullable Part index)
      implements Part {
    static final String KEY = "key";
    static final String VALUE = "value";

    @Override
    public Object encode(Source source) {
      return source.elements(this);
    }

    boolean isMap() {
      return new OldCollection(attribute).isMap();
    }
  }

  /** An association that the other side owns. Documents leave it out. */
  record Inverse(AttributeMapping attribute, @Nullable Association association) implements Part {
    @Override
    public Object encode(Source source) {
      throw new IllegalStateException(
          attribute.getAttributeName() + " is versioned on its other side");
    }
  }
}
