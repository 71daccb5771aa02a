package dev.smartid.hibernate.internal.retention.backfill;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.CollectionReader;
import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.document.FieldMapping;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The part of a {@link DocumentSchema} that another tool has recorded. Its documents lack the other
 * fields, as does a version from before a field was added.
 */
public final class RecordedSchema {
  private final Database database;
  private final Function<FieldMapping.Many, @Nullable BiFunction<String, String, @Nullable String>>
      collectionFinder;
  private final RecordedColumns columns;
  private final Map<FieldMapping.Many, RecordedColumns> elementColumns = new LinkedHashMap<>();
  private final Set<FieldMapping.Member> leftOut = new HashSet<>();
  private final Set<String> missing = new TreeSet<>();
  private final Predicate<String> redacted;
  private final DocumentSchema recorded;
  private final DocumentSchema withoutCollections;

  /**
   * See {@link RecordedColumns} for the finders.
   *
   * @param redacted tells the paths that have been taken out of the type's history
   * @param collectionFinder gives the finder for the columns of a collection, if that is recorded
   */
  public RecordedSchema(
      Database database,
      DocumentSchema schema,
      Predicate<String> redacted,
      BiFunction<String, String, @Nullable String> finder,
      Function<FieldMapping.Many, @Nullable BiFunction<String, String, @Nullable String>>
          collectionFinder) {
    this.database = database;
    this.redacted = redacted;
    this.collectionFinder = collectionFinder;
    this.columns = new RecordedColumns(database, finder);
    find("", schema.members(), columns);
    Map<String, FieldMapping> positions = new TreeMap<>(schema.positions());
    positions.entrySet().removeIf(position -> !columns.add(position.getKey(), position.getValue()));
    this.recorded = without(schema, leftOut::contains, positions);
    this.withoutCollections =
        without(recorded, member -> member.field() instanceof FieldMapping.Many, positions);
  }

  /** The columns of the entity's own row. */
  public RecordedColumns columns() {
    return columns;
  }

  /** Adds a column that the documents need not have, and says whether it is recorded. */
  public boolean add(SqlColumn column) {
    return columns.add("", List.of(column), List.of(column));
  }

  /** The recorded collections, each with the recorded members of its elements. */
  public List<FieldMapping.Many> collections() {
    return recorded.collections();
  }

  /** The columns of one of the {@link #collections}. */
  public RecordedColumns columnsOf(FieldMapping.Many collection) {
    return elementColumns.entrySet().stream()
        .filter(entry -> entry.getKey().role().equals(collection.role()))
        .findFirst()
        .orElseThrow()
        .getValue();
  }

  /** The paths of the fields that are not recorded, apart from Hibernate's bookkeeping. */
  public Set<String> missing() {
    return missing;
  }

  /** Encodes a state, given the elements of each collection by path, or null to leave those out. */
  public String encode(
      Map<SqlColumn, @Nullable Object> values,
      @Nullable Function<String, List<CollectionReader.Element>> elements) {
    return (elements == null ? withoutCollections : recorded)
        .encode(
            new FieldMapping.Source() {
              @Override
              public @Nullable Object column(SqlColumn column) {
                return values.get(column);
              }

              @Override
              public List<@Nullable Object> elements(FieldMapping.Many collection) {
                return CollectionReader.arrange(
                    collection, requireNonNull(elements).apply(collection.path()));
              }
            });
  }

  /** The document of an entity of which nothing but its class is known. */
  public String encodeNothing() {
    return without(recorded, member -> true, Map.of()).encode(column -> null);
  }

  /** Returns whether any of the members is recorded. */
  private boolean find(String prefix, List<FieldMapping.Member> members, RecordedColumns table) {
    boolean any = false;
    for (FieldMapping.Member member : members) {
      String path = prefix + member.name();
      if (member.field() instanceof FieldMapping.Inverse) {
        continue;
      }
      if (!redacted.test(path) && find(path, member.field(), table)) {
        any = true;
      } else {
        leftOut.add(member);
        missing.removeIf(inner -> inner.startsWith(path + "."));
        if (!member.bookkeeping()) {
          missing.add(path);
        }
      }
    }
    return any;
  }

  private boolean find(String path, FieldMapping field, RecordedColumns table) {
    if (field instanceof FieldMapping.Embedded embedded) {
      List<SqlColumn> discriminator = embedded.read();
      return table.add(path, discriminator, discriminator)
          && find(path + ".", embedded.members(), table);
    }
    if (!(field instanceof FieldMapping.Many many)) {
      return table.add(path, field);
    }
    BiFunction<String, String, @Nullable String> finder = collectionFinder.apply(many);
    if (finder == null) {
      return false;
    }
    RecordedColumns own = new RecordedColumns(database, finder);
    elementColumns.put(many, own);
    return (many.index() == null || own.add(path, many.index())) && find(path, many.element(), own);
  }

  private static DocumentSchema without(
      DocumentSchema schema,
      Predicate<FieldMapping.Member> leftOut,
      Map<String, FieldMapping> positions) {
    return new DocumentSchema(
        schema.persister(),
        schema.name(),
        FieldMapping.Member.without(schema.members(), leftOut),
        positions,
        schema.bookkeeping(),
        schema.unversioned());
  }
}
