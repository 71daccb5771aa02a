package dev.smartid.hibernate.internal.schema;

import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** Whether the database really has the primary keys that the mapping gives the smart entities. */
public final class PrimaryKeys {
  private final SmartModel model;
  private final Map<SmartType, Boolean> known = new ConcurrentHashMap<>();

  public PrimaryKeys(SmartModel model) {
    this.model = model;
  }

  /** Whether a unique index refuses a second row with the same id. It asks the database once. */
  public boolean refusesTakenIds(SharedSessionContractImplementor session, SmartType type) {
    Boolean refuses = known.get(type);
    if (refuses == null) {
      Set<String> id = SqlColumn.bareNames(type.key().names());
      refuses =
          type.refusesTakenKeys()
              && new Catalog(model, session)
                  .indexes(type.key().table()).stream()
                      .anyMatch(
                          index ->
                              index.unique()
                                  && id.containsAll(SqlColumn.bareNames(index.columns())));
      known.put(type, refuses);
    }
    return refuses;
  }
}
