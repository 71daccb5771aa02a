package dev.smartid.hibernate.internal.trash.references;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.smartid.hibernate.internal.db.Jdbc;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.model.AnyTarget;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.jspecify.annotations.Nullable;

/**
 * Columns through which the rows of an entity or of a collection refer to a smart entity.
 *
 * @param name the field, as users know it
 * @param source the table, or union of tables, that has the columns
 * @param owner the key of the referring entity in that table
 * @param positions the attributes that write the columns. For a collection, these are {@link
 *     #INDEX} and {@link #ELEMENT}.
 * @param updatable whether an update of the row can write the columns
 * @param isMembership whether the target is itself the element of a collection
 * @param any how the columns of an {@code @Any} name the target. Other columns have its value.
 */
record Reference(
    String name,
    ReferenceTarget target,
    String source,
    KeyColumns owner,
    KeyColumns columns,
    List<Integer> positions,
    boolean updatable,
    boolean isMembership,
    @Nullable AnyTarget any,
    Reader reader) {
  static final int INDEX = 0;
  static final int ELEMENT = 1;

  /** Finds what Hibernate writes to the columns. */
  interface Reader {
    /** Returns null if the row refers to nothing. */
    @Nullable Object valueIn(
        @Nullable Object id, @Nullable Object[] state, SharedSessionContractImplementor session);
  }

  /** One value of the columns, which is one referenced entity. */
  record Value(Reference reference, Object value) {
    Value {
      value = reference.target.stored(value);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Value that
          && value.equals(that.value)
          && reference.equals(that.reference);
    }

    /** Hashing the reference's columns for each row would be slow. */
    @Override
    public int hashCode() {
      return value.hashCode();
    }
  }

  /** A value in the row, or in a collection, of one owner. */
  record Stored(Object ownerKey, Value value) {}

  /**
   * The value that a state gives the columns. Null if it refers to nothing, or if an attribute that
   * supplies it is not loaded.
   */
  @Nullable Value valueIn(
      @Nullable Object id, @Nullable Object[] state, SharedSessionContractImplementor session) {
    Object value = isLoadedIn(state) ? reader.valueIn(id, state, session) : null;
    return value == null ? null : new Value(this, value);
  }

  /** What the content of the columns refers to, if that is of the target's type. */
  Optional<Value> valueOf(@Nullable Object stored) {
    return Optional.ofNullable(stored == null || any == null ? stored : any.keyIn(stored))
        .map(value -> new Value(this, value));
  }

  /** A condition that holds at least where the columns refer to one of some values. */
  Sql among(String alias, List<Object> values) {
    return any == null ? columns.in(alias, values) : any.among(alias, values);
  }

  boolean isLoadedIn(@Nullable Object[] state) {
    for (int position : positions) {
      if (state[position] == LazyPropertyInitializer.UNFETCHED_PROPERTY) {
        return false;
      }
    }
    return true;
  }

  /**
   * Whether an update changes the columns.
   *
   * @param dirty the attributes that have changed, or null if any may have
   */
  boolean isChangedBy(int @Nullable [] dirty) {
    return updatable && (dirty == null || Arrays.stream(dirty).anyMatch(positions::contains));
  }

  /** Whether a bulk update of an attribute writes the columns, as it does even read-only ones. */
  boolean isWrittenBy(AttributeMapping attribute) {
    return !attribute.isPluralAttributeMapping()
        && !Collections.disjoint(
            SqlColumn.bareNames(KeyColumns.of(attribute).names()),
            SqlColumn.bareNames(columns.names()));
  }

  /** Reads what the rows of some owners refer to, with one select for each table. */
  static Set<Stored> read(
      SharedSessionContractImplementor session, List<Reference> references, List<Object> owners) {
    Set<Stored> stored = new LinkedHashSet<>();
    for (List<Reference> together :
        references.stream().collect(Collectors.groupingBy(Reference::source)).values()) {
      Reference first = together.get(0);
      String columns =
          together.stream().map(reference -> reference.columns.list("l")).collect(joining(", "));
      for (List<Object> chunk : Sql.chunks(owners)) {
        Jdbc.lookUp(
            session,
            new Sql("select " + first.owner.list("l") + ", " + columns)
                .add(" from " + first.source + " l where ")
                .add(first.owner.in("l", chunk)),
            row -> {
              Object ownerKey = requireNonNull(first.owner.read(row, 1, session));
              int position = 1 + first.owner.size();
              for (Reference reference : together) {
                reference
                    .valueOf(reference.columns.read(row, position, session))
                    .ifPresent(value -> stored.add(new Stored(ownerKey, value)));
                position += reference.columns.size();
              }
            });
      }
    }
    return stored;
  }
}
