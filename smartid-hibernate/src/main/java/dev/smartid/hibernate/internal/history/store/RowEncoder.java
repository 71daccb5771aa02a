package dev.smartid.hibernate.internal.history.store;

import dev.smartid.hibernate.internal.db.SelectBatch;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.CollectionReader;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.document.SplitDocument;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the collections of a batch of rows of one type, and encodes the rows' documents. */
public final class RowEncoder {
  private final RowReader rows;
  private final CollectionReader collections;

  /** For each row's key, the JSON texts of the collections that are not read, by path. */
  private final Map<Object, Map<String, String>> unread = new HashMap<>();

  RowEncoder(RowReader rows, CollectionReader collections) {
    this.rows = rows;
    this.collections = collections;
  }

  /** Selects the collections together with the rows, unless that depends on each row's class. */
  public void selectCollectionsAhead(SelectBatch batch, List<Object> keys) {
    if (rows.schemas().size() == 1) {
      rows.collections().forEach(many -> collections.select(batch, many, keys));
    }
  }

  /**
   * Selects the collections that are still missing.
   *
   * @param known gives the JSON texts of those collections of a row that need not be read, by path
   */
  public void selectCollections(
      SelectBatch batch,
      List<RowReader.Values> found,
      Function<RowReader.Values, Map<String, String>> known) {
    if (rows.collections().isEmpty()) {
      return;
    }
    Map<FieldMapping.Many, List<Object>> owners = new LinkedHashMap<>();
    for (RowReader.Values row : found) {
      Map<String, String> texts = known.apply(row);
      unread.put(row.key(), texts);
      for (FieldMapping.Many many : row.schema().collections()) {
        if (!texts.containsKey(many.path())) {
          owners.computeIfAbsent(sameRoleAs(many), absent -> new ArrayList<>()).add(row.key());
        }
      }
    }
    owners.forEach((many, keys) -> collections.select(batch, many, keys));
  }

  /** Each class of a hierarchy has its own mapping of a collection that it inherits. */
  private FieldMapping.Many sameRoleAs(FieldMapping.Many many) {
    return rows.collections().stream()
        .filter(first -> first.role().equals(many.role()))
        .findFirst()
        .orElseThrow();
  }

  /** Takes a row whose collections have been read. */
  public RowReader.Row toRow(RowReader.Values values) {
    Map<String, String> known = unread.getOrDefault(values.key(), Map.of());
    String encoded =
        values
            .schema()
            .encode(
                new FieldMapping.Source() {
                  @Override
                  public @Nullable Object column(SqlColumn column) {
                    return values.columns().get(column);
                  }

                  @Override
                  public List<@Nullable Object> elements(FieldMapping.Many collection) {
                    return known.containsKey(collection.path())
                        ? List.of()
                        : collections.elements(collection, values.key());
                  }
                });
    SplitDocument document = rows.split(new SplitDocument(encoded, known).join());
    return new RowReader.Row(
        values.ref(),
        values.schema(),
        values.tenant(),
        values.mark(),
        values.counter(),
        document.state(),
        document.texts());
  }
}
