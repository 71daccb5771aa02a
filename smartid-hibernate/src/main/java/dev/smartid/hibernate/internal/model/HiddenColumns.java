package dev.smartid.hibernate.internal.model;

import org.hibernate.metamodel.mapping.EntityMappingType;
import org.jspecify.annotations.Nullable;

/**
 * The two columns that the library adds to an entity's table. Hibernate maps them by these names.
 */
public final class HiddenColumns {
  /** 0 for a live row, or else the mark of the delete that took it. */
  public static final String MARK = "smartid_trashed";

  /** The number of the row's last version, or 0 if it has none. */
  public static final String COUNTER = "smartid_version";

  private HiddenColumns() {}

  public static boolean isHidden(String attribute) {
    return MARK.equals(attribute) || COUNTER.equals(attribute);
  }

  /** Where a hidden column stands in the entity's state. */
  public static int position(EntityMappingType entity, String column) {
    return entity.findAttributeMapping(column).getStateArrayPosition();
  }

  /** Whether a loaded state proves that the row has a version. */
  public static boolean provesHistory(
      EntityMappingType entity, @Nullable Object @Nullable [] state) {
    return state != null && state[position(entity, COUNTER)] instanceof Long counter && counter > 0;
  }
}
