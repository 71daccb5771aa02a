package dev.smartid.hibernate.internal.db;

/**
 * A column as the database describes it, whether it is mapped or not.
 *
 * @param name as SQL names it
 * @param type the name of its SQL type in lower case, with the size of a {@code numeric} or {@code
 *     char}, or the empty text if that is not known
 */
public record TableColumn(String name, String type) {
  /** The name for comparing. */
  public String bare() {
    return SqlColumn.bare(name);
  }
}
