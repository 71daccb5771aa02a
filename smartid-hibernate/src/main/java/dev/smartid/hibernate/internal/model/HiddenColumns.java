package dev.smartid.hibernate.internal.model;

import org.hibernate.metamodel.mapping.EntityMappingType;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * The two columns that the library adds to an entity's table. Hibernate maps them by these names.
 */
public final class HiddenColumns {
  /** 0 for a live row, or else the mark of the delete that took it. */
  public static final String MARK = "smartid_trashed";

  /**
   * Two numbers in one column. The low 32 bits are a guess at the number of the row's last version,
   * which the updates that happen anyway keep right. The high ones change with each redaction. A
   * row that was inserted without the library has 0, and one of a bulk insert a random number.
   */
  public static final String COUNTER = "smartid_version";

  /** The {@link #COUNTER} of a new row. */
  public static final long FIRST_COUNTER = 1;

  /** What a redaction adds to the {@link #COUNTER}. */
  public static final long ONE_REDACTION = 1L << 32;

  private HiddenColumns() {}

  public static boolean isHidden(String attribute) {
    return MARK.equals(attribute) || COUNTER.equals(attribute);
  }

  /**
   * Whether an entity's hierarchy has an {@code @SQLInsert}, so that no insert sets the {@link
   * #COUNTER}.
   */
  public static boolean hasCustomInsert(EntityPersister entity) {
    return !entity.getPropertyInsertability()[position(entity, COUNTER)];
  }

  /** Where a hidden column stands in the entity's state. */
  public static int position(EntityMappingType entity, String column) {
    return entity.findAttributeMapping(column).getStateArrayPosition();
  }

  /**
   * The {@link #COUNTER} in an entity's state, or -1 where that is not known, as after a native
   * query.
   */
  public static long counterIn(EntityMappingType entity, @Nullable Object[] state) {
    return state[position(entity, COUNTER)] instanceof Long counter ? counter : -1;
  }

  /** An insert writes this value. After any write, the session and the cache keep it. */
  public static void setCounter(
      EntityMappingType entity, @Nullable Object[] state, @Nullable Long counter) {
    state[position(entity, COUNTER)] = counter;
  }

  public static long versionNumberIn(long counter) {
    return Math.floorMod(counter, ONE_REDACTION);
  }

  public static long withVersionNumber(long counter, long number) {
    return counter - versionNumberIn(counter) + versionNumberIn(number);
  }

  /** Whether two values of the {@link #COUNTER} show that the row was not redacted between them. */
  public static boolean haveSameRedactions(long first, long second) {
    return withVersionNumber(first, 0) == withVersionNumber(second, 0);
  }
}
