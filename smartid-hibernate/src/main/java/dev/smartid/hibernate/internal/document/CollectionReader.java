package dev.smartid.hibernate.internal.document;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.RowLock;
import dev.smartid.hibernate.internal.db.SelectBatch;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.model.CollectionIndex;
import dev.smartid.hibernate.internal.support.Json;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.model.domain.NavigableRole;
import org.jspecify.annotations.Nullable;

/** Reads the owned collections of some rows, with one select for each collection. */
public final class CollectionReader {
  private final SharedSessionContractImplementor session;

  private final Database database;
  private final RowLock lock;
  private final Map<NavigableRole, Map<Object, List<Element>>> read = new HashMap<>();

  /** An encoded row of a collection, with its position or key where that is stored. */
  public record Element(@Nullable Object index, @Nullable Object value) {
    public static Element of(FieldMapping.Many collection, FieldMapping.Source row) {
      FieldMapping index = collection.index();
      return new Element(
          index == null ? null : index.encode(row), collection.element().encode(row));
    }
  }

  public CollectionReader(
      SharedSessionContractImplementor session, Database database, RowLock lock) {
    this.session = session;

    this.database = database;
    this.lock = lock;
  }

  /** Adds the select of a collection to a batch, unless it has been read. */
  public void select(SelectBatch batch, FieldMapping.Many collection, List<Object> ownerKeys) {
    if (!ownerKeys.isEmpty()) {
      read.computeIfAbsent(
          collection.role(), role -> select(batch, collection, ownerKeys, new Sql("")));
    }
  }

  /** Reads one owner's collection, and returns its {@link #elements}. */
  public List<@Nullable Object> read(FieldMapping.Many collection, Object ownerKey) {
    SelectBatch batch = new SelectBatch(session);
    select(batch, collection, List.of(ownerKey));
    batch.run();
    return elements(collection, ownerKey);
  }

  /**
   * The encoded elements of a collection that has been read, in an order that depends on nothing
   * but their values.
   */
  public List<@Nullable Object> elements(FieldMapping.Many collection, Object ownerKey) {
    return arrange(
        collection, requireNonNull(read.get(collection.role())).getOrDefault(ownerKey, List.of()));
  }

  /** Puts the rows of a collection into the form that a document has. */
  public static List<@Nullable Object> arrange(
      FieldMapping.Many collection, List<Element> elements) {
    if (collection.isOrdered()) {
      List<@Nullable Object> list =
          byPosition(elements, CollectionIndex.base(collection.attribute()));
      if (collection.element() instanceof FieldMapping.Reference reference
          && reference.type() != null) {
        list.removeIf(Objects::isNull); // a list of smart entities loads without holes
      }
      return list;
    }
    List<Map.Entry<String, Element>> sorted = new ArrayList<>();
    elements.forEach(
        element ->
            sorted.add(
                Map.entry(
                    Json.write(collection.hasEntries() ? element.index : element.value), element)));
    sorted.sort(Map.Entry.comparingByKey());
    List<@Nullable Object> json = new ArrayList<>();
    sorted.forEach(
        entry ->
            json.add(
                collection.hasEntries()
                    ? entry(entry.getValue().index, entry.getValue().value)
                    : entry.getValue().value));
    return json;
  }

  /** Those of a few hundred entities that a collection has, encoded and in no order. */
  public List<@Nullable Object> membersAmong(
      FieldMapping.Many collection, Object ownerKey, Collection<Object> keys) {
    List<@Nullable Object> members = new ArrayList<>();
    if (!keys.isEmpty()) {
      KeyColumns member = ((FieldMapping.Reference) collection.element()).stored();
      SelectBatch batch = new SelectBatch(session);
      Map<Object, List<Element>> found =
          select(
              batch,
              collection,
              List.of(ownerKey),
              new Sql(" and ").add(member.in("c", List.copyOf(keys))));
      batch.run();
      found.values().forEach(own -> own.forEach(element -> members.add(element.value)));
    }
    return members;
  }

  private static List<@Nullable Object> byPosition(List<Element> elements, int base) {
    List<@Nullable Object> json = new ArrayList<>();
    for (Element element : elements) {
      int position =
          ((Number) requireNonNull(element.index, "a row of an ordered list has no position"))
                  .intValue()
              - base;
      while (json.size() <= position) {
        json.add(null);
      }
      json.set(position, element.value);
    }
    return json;
  }

  public static Object entry(@Nullable Object key, @Nullable Object value) {
    Map<String, @Nullable Object> entry = new LinkedHashMap<>();
    entry.put(FieldMapping.Many.KEY, key);
    entry.put(FieldMapping.Many.VALUE, value);
    return entry;
  }

  /** Returns the elements by owner, which are there once the batch has run. */
  private Map<Object, List<Element>> select(
      SelectBatch batch, FieldMapping.Many collection, List<Object> ownerKeys, Sql condition) {
    FieldMapping index = collection.index();
    KeyColumns key = collection.key();
    List<SqlColumn> columns =
        Stream.concat(
                collection.element().columns(), index == null ? Stream.empty() : index.columns())
            .distinct()
            .toList();
    Sql sql = new Sql("select " + key.list("c"));
    columns.forEach(column -> sql.add(", " + column.sql("c")));
    sql.add(
            " from "
                + key.table()
                + " c"
                + (lock == RowLock.NONE ? "" : database.indexHint(session, key))
                + " where ")
        .add(key.in("c", ownerKeys))
        .add(
            collection.restriction() == null
                ? ""
                : " and " + SqlColumn.qualify(collection.restriction(), "c"))
        .add(condition)
        .add(database.clause(lock));

    Map<Object, List<Element>> byOwner = new HashMap<>();
    batch.add(
        sql,
        row -> {
          Object owner = requireNonNull(key.read(row, 1, session));
          Map<SqlColumn, @Nullable Object> values = new HashMap<>();
          for (int i = 0; i < columns.size(); i++) {
            values.put(
                columns.get(i),
                database.readForDocument(columns.get(i), row, 1 + key.size() + i, session));
          }

          byOwner
              .computeIfAbsent(owner, absent -> new ArrayList<>())
              .add(Element.of(collection, values::get));
        });
    return byOwner;
  }
}
