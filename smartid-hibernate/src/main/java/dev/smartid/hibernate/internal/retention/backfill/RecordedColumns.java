package dev.smartid.hibernate.internal.retention.backfill;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.document.FieldMapping;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.hibernate.type.descriptor.WrapperOptions;
import org.jspecify.annotations.Nullable;

/** Columns of an entity or a collection, and the SQL that selects another tool's copies of them. */
public final class RecordedColumns {
  private final Database database;
  private final BiFunction<String, String, @Nullable String> finder;
  private final Map<SqlColumn, String> copies = new LinkedHashMap<>();

  /** The finder takes the path of a field and the name of a column, and gives null for no copy. */
  RecordedColumns(Database database, BiFunction<String, String, @Nullable String> finder) {
    this.database = database;
    this.finder = finder;
  }

  /** Adds the columns of a field if all of them have copies, and says whether they have. */
  boolean add(String path, FieldMapping field) {
    List<SqlColumn> read = field.columns().toList();
    // The copy of a foreign key holds the target's key, also where the original holds other
    // columns.
    return add(
        path, read, field instanceof FieldMapping.Stored stored ? stored.stored().columns() : read);
  }

  boolean add(String path, List<SqlColumn> read, List<SqlColumn> stored) {
    List<String> found = new ArrayList<>();
    stored.forEach(
        column -> Optional.ofNullable(finder.apply(path, column.name())).ifPresent(found::add));
    if (found.size() != stored.size() || found.size() != read.size()) {
      return false;
    }
    for (int i = 0; i < read.size(); i++) {
      copies.put(read.get(i), found.get(i));
    }
    return true;
  }

  /** What to select. */
  public List<String> selectList() {
    return List.copyOf(copies.values());
  }

  /** Reads the {@link #selectList}, which starts at a position of a row. */
  public Map<SqlColumn, @Nullable Object> read(ResultSet row, int start, WrapperOptions options)
      throws SQLException {
    Map<SqlColumn, @Nullable Object> values = new LinkedHashMap<>();
    for (SqlColumn column : copies.keySet()) {
      values.put(column, database.readForDocument(column, row, start + values.size(), options));
    }
    return values;
  }
}
