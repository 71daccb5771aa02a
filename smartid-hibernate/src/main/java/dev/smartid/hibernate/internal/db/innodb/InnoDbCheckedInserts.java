package dev.smartid.hibernate.internal.db.innodb;

import dev.smartid.hibernate.internal.db.CheckedInserts;

/**
 * InnoDB locks whatever an insert reads, and so the gap where it finds nothing. The writers of
 * neighbouring ids would deadlock there, so the forbidden condition needs a select of its own.
 */
public abstract class InnoDbCheckedInserts implements CheckedInserts {
  @Override
  public String isSameValue(String column, boolean text) {
    return column + (text ? " <=> cast(? as binary)" : " <=> ?");
  }
}
