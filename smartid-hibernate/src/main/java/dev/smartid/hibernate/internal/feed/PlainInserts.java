package dev.smartid.hibernate.internal.feed;

import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartPersister;
import java.util.HashSet;
import java.util.Set;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.sql.model.MutationOperationGroup;
import org.hibernate.sql.model.PreparableMutationOperation;

/** Finds the statements that {@link HeldInserts} may hold back. */
final class PlainInserts {
  private PlainInserts() {}

  /** Hibernate's own insert of each plain entity that has a single table. */
  static Set<String> of(SmartModel model) {
    Set<String> inserts = new HashSet<>();
    for (PersistentClass entity : model.metadata().getEntityBindings()) {
      EntityPersister persister =
          model.factory().getMappingMetamodel().getEntityDescriptor(entity.getEntityName());
      if (persister instanceof SmartPersister
          || entity.getCustomSQLInsert() != null
          || entity.getRootClass().getCustomSQLInsert() != null) {
        continue;
      }
      MutationOperationGroup group =
          persister.getInsertCoordinator().getStaticMutationOperationGroup();
      if (group != null
          && group.getNumberOfOperations() == 1
          && group.getOperation(0) instanceof PreparableMutationOperation insert) {
        inserts.add(insert.getSqlString());
      }
    }
    return inserts;
  }
}
