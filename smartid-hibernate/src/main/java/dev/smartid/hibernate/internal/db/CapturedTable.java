package dev.smartid.hibernate.internal.db;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.UUID;
import org.hibernate.type.SqlTypes;

/**
 * A table whose triggers queue the rows of one type.
 *
 * @param name begins the names of its triggers, and stands in what they queue
 * @param table as SQL names it
 * @param key the columns that make up {@link CaptureSql#keyTexts}
 * @param columns the columns to keep
 * @param hasCounter whether {@code smartid_version} tells the library's own writes from others
 * @param isOnlyTable whether the type's versions take nothing from any other table
 * @param owners the selects that find a row's entity in the table where the library locks it, with
 *     {@link SqlColumn#ALIAS} for the row. None if this is that table. A trigger locks what they
 *     find, so that no write gets into a version that the application is just making.
 */
public record CapturedTable(
    String name,
    String type,
    String table,
    List<Column> key,
    List<Column> columns,
    boolean hasCounter,
    boolean isOnlyTable,
    List<String> owners) {
  /** Raise this when the text of a trigger changes, so that older ones are reported. */
  private static final int FORMAT = 4;

  /** A write that has a trigger. */
  public enum Event {
    INSERT,
    UPDATE,
    DELETE,
    BEFORE_INSERT,
    BEFORE_UPDATE
  }

  /**
   * A column, as SQL names it.
   *
   * @param jdbcType the code of the type that the mapping gives it
   */
  public record Column(String name, int jdbcType) {
    /** Its name in a queued row. */
    public String label() {
      return SqlColumn.bare(name);
    }

    public boolean isTimestamp() {
      return SqlTypes.hasDatePart(jdbcType) && SqlTypes.hasTimePart(jdbcType);
    }

    public boolean isFloat() {
      return SqlTypes.isFloatOrRealOrDouble(jdbcType);
    }
  }

  public String triggerName(Event event) {
    return name + "_" + SqlColumn.bare(event.name());
  }

  /** Stands in each trigger's definition, and changes with anything that the trigger depends on. */
  public String fingerprint() {
    return digest(FORMAT + " " + labelsOf(key) + labelsOf(columns) + hasCounter + owners);
  }

  public static List<String> labelsOf(List<Column> columns) {
    return columns.stream().map(Column::label).toList();
  }

  /** Eight hex digits that depend on a text. */
  public static String digest(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString().substring(0, 8);
  }
}
