package dev.smartid.hibernate.internal.model;

import dev.smartid.hibernate.internal.db.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** A mapping through which the rows of some entity refer to those of one smart type. */
public interface IncomingReference {
  AttributeMapping attribute();

  EntityPersister owner();

  /** Null if the owner is a plain entity. */
  @Nullable SmartType ownerType();

  /** Whether it leads to one entity, and is stored by its owner. */
  boolean isToOne();

  /**
   * Some of the pairs in which a live owner refers to one of these targets. Like a write, this sees
   * the latest committed rows.
   */
  default List<Association.Pair> livePairs(
      SharedSessionContractImplementor session,
      Database database,
      List<Object> targetKeys,
      int limit) {
    List<Association.Pair> pairs = new ArrayList<>();
    forEachLivePair(session, database, targetKeys, limit, pairs::add);
    return pairs;
  }

  /** Hands over the same pairs as they are read. The work must not run SQL. */
  void forEachLivePair(
      SharedSessionContractImplementor session,
      Database database,
      List<Object> targetKeys,
      int limit,
      Consumer<Association.Pair> work);

  /** The attribute as users know it, such as {@code Order.lines}. */
  default String name() {
    return owner().getMappedClass().getSimpleName() + "." + attribute().getAttributeName();
  }
}
