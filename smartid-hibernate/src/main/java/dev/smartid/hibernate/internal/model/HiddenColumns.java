package dev.smartid.hibernate.internal.model;

import org.hibernate.metamodel.mapping.EntityMappingType;

/**
 * The two columns that the library adds to an entity's table. Hibernate maps them by these names.
 */
public final class HiddenColumns {
  /** 0 for a live row, or else the mark of the delete that took it. */
  public static final String MARK = "smartid_trashed";

  /**
   * Set by an insert, to 1 or to the number that tells the rows of one bulk insert, and raised by
   * each redaction. It is 0 in a row that was inserted without the library.
   */
  public static final String COUNTER = "smartid_version";

  private HiddenColumns() {}

  public static boolean isHidden(String attribute) {
    return MARK.equals(attribute) || COUNTER.equals(attribute);
  }

  /** Where a hidden column stands in the entity's state. */
  public static int position(EntityMappingType entity, String column) {
    return entity.findAttributeMapping(column).getStateArrayPosition();
  }
}
