package dev.smartid.hibernate.internal.history.past;

import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.Sql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.ColumnValues;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.read.PastEntity;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.hibernate.dialect.Dialect;
import org.jspecify.annotations.Nullable;

/** Which rows of one table the documents of one type stand for. */
sealed interface TableLayout permits EntityLayout, CollectionLayout {
  String table();

  SmartType type();

  /** The columns that have the key of the entity whose document holds a row. */
  KeyColumns owner();

  /** The {@linkplain SqlColumn#bare bare} names of the columns that documents have values for. */
  Set<String> columns();

  /** The foreign keys among those. */
  List<FieldMapping.Reference> references();

  /**
   * The rows of an entity that has a document.
   *
   * @param values begins a row
   */
  List<Row> rowsOf(PastEntity entity, Supplier<ColumnValues> values);

  /**
   * A row of the past.
   *
   * @param number in a collection's table, the element's place in the document. In an entity's, 1
   *     if today's row with the same key is the same entity's, and otherwise 0.
   * @param cells by bare name, the columns that are not null
   */
  record Row(int number, Map<String, Sql> cells) {
    Row(int number) {
      this(number, new HashMap<>());
    }

    /** Where two fields map one column, a value wins over null. */
    void set(SqlColumn column, @Nullable Object value, Dialect dialect) {
      if (value != null) {
        String written = column.mapping().getJdbcType().wrapWriteExpression("?", dialect);
        cells.put(
            SqlColumn.bare(column.name()), new Sql(written).bind(List.of(column.parameter(value))));
      }
    }

    void setText(String column, String value) {
      cells.put(column, new Sql("").add("?", Sql.text(value)));
    }

    void setNumber(String column, long value) {
      cells.put(column, new Sql(Long.toString(value)));
    }
  }
}
