package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.hibernate.TagLink;
import dev.smartid.hibernate.internal.db.Databases;
import dev.smartid.hibernate.internal.orm.InsertText;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.sql.model.MutationOperationGroup;
import org.hibernate.sql.model.internal.MutationOperationGroupFactory;
import org.hibernate.sql.model.jdbc.JdbcInsertMutation;

/**
 * The insert of a tag link is the library's own statement, although Hibernate runs it. Its foreign
 * key locks the tag, which a racer for that name may have written since the snapshot.
 */
final class TagLinkInserts {
  private TagLinkInserts() {}

  /** Returns any other write as it is. */
  static MutationOperationGroup withoutSnapshotCheck(
      MutationOperationGroup group, SharedSessionContractImplementor session) {
    if (!(group.getMutationTarget() instanceof EntityPersister entity
        && entity.getMappedClass() == TagLink.class
        && group.getNumberOfOperations() == 1
        && group.getSingleOperation() instanceof JdbcInsertMutation insert
        && Databases.of(session).checksSnapshot(session))) {
      return group;
    }
    return MutationOperationGroupFactory.singleOperation(
        group.getMutationType(),
        group.getMutationTarget(),
        InsertText.replaced(
            insert, Databases.of(session).withoutSnapshotCheck(session, insert.getSqlString())));
  }
}
