package dev.smartid.hibernate.internal.model;

import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.db.KeyMapping;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.orm.HibernateVersions;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.hibernate.engine.FetchTiming;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.BasicValuedModelPart;
import org.hibernate.metamodel.mapping.CompositeIdentifierMapping;
import org.hibernate.metamodel.mapping.EmbeddableMappingType;
import org.hibernate.metamodel.mapping.EmbeddableValuedModelPart;
import org.hibernate.metamodel.mapping.EntityAssociationMapping;
import org.hibernate.metamodel.mapping.EntityMappingType;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.ValuedModelPart;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.CustomType;
import org.jspecify.annotations.Nullable;

/**
 * Converts between an application's value, such as an {@code @EmbeddedId}, and its key: the values
 * of its columns.
 */
public final class Keys {
  private Keys() {}

  /** The key of a value. Null if a part of it is missing. */
  public static @Nullable Object keyOf(ModelPart part, Object value) {
    if (part instanceof BasicValuedModelPart basic) {
      return columnValueOf(basic.getJdbcMapping(), value);
    }
    List<@Nullable Object> values = new ArrayList<>();
    part.breakDownJdbcValues(
        value,
        (index, columnValue, column) ->
            values.add(KeyMapping.toKey(column.getJdbcMapping(), columnValue)),
        null);
    return KeyColumns.keyOf(values);
  }

  /**
   * Whether {@code multiLoad} works. On PostgreSQL, Hibernate cannot bind an array of a {@code
   * UserType}.
   */
  public static boolean canLoadTogether(EntityPersister entity) {
    return !(entity.getIdentifierType() instanceof CustomType<?>);
  }

  /** The key that starts at some position in a row of a query's results. Null if a part is null. */
  public static @Nullable Object keyAt(KeyColumns columns, Object[] row, int start) {
    return KeyColumns.keyOf(valuesAt(columns, row, start));
  }

  /** What some columns store for the values that start at some position in such a row. */
  public static List<@Nullable Object> valuesAt(KeyColumns columns, Object[] row, int start) {
    List<@Nullable Object> values = new ArrayList<>();
    for (SqlColumn column : columns.columns()) {
      values.add(columnValueOf(KeyMapping.unwrap(column.mapping()), row[start + values.size()]));
    }
    return values;
  }

  /**
   * An identifier by which to look up an entity in the session or a cache. Its to-ones are proxies
   * that are not added to the session, where they would stand in for their entities from then on.
   */
  public static Object identifierOf(
      EntityMappingType entity, Object key, SharedSessionContractImplementor session) {
    return build(
        entity.getIdentifierMapping(), KeyColumns.valuesOf(key).iterator(), false, session);
  }

  /** The same for other columns than the id, such as those that a collection joins on. */
  public static Object valueOf(
      ValuedModelPart part, Object key, SharedSessionContractImplementor session) {
    return build(part, KeyColumns.valuesOf(key).iterator(), false, session);
  }

  /**
   * An identifier that can be set on an entity: each to-one in it is resolved as a load would
   * resolve it.
   */
  public static Object loadedIdentifierOf(
      EntityMappingType entity, Object key, SharedSessionContractImplementor session) {
    return build(entity.getIdentifierMapping(), KeyColumns.valuesOf(key).iterator(), true, session);
  }

  /**
   * The class that holds a composite key, or a part of one. For an {@code @IdClass} it is not the
   * entity.
   */
  public static EmbeddableMappingType typeOf(EmbeddableValuedModelPart part) {
    return part instanceof CompositeIdentifierMapping id
        ? id.getMappedIdEmbeddableTypeDescriptor()
        : part.getEmbeddableTypeDescriptor();
  }

  private static Object build(
      ModelPart part, Iterator<?> values, boolean load, SharedSessionContractImplementor session) {
    if (part instanceof EntityValuedModelPart reference) {
      EntityPersister target = reference.getEntityMappingType().getEntityPersister();
      Object id = build(target.getIdentifierMapping(), values, load, session);
      if (!load
          && target.hasProxy()
          && target.getRepresentationStrategy().getProxyFactory() != null) {
        return target.createProxy(id, session);
      }
      Object loaded =
          load
                  && reference instanceof EntityAssociationMapping toOne
                  && toOne.getMappedFetchOptions().getTiming() == FetchTiming.IMMEDIATE
              ? session.internalLoad(target.getEntityName(), id, true, true)
              : null;
      return loaded != null
          ? loaded
          : session.internalLoad(target.getEntityName(), id, false, false);
    }
    if (part instanceof EmbeddableValuedModelPart embedded) {
      EmbeddableMappingType type = typeOf(embedded);
      Object[] parts = new Object[type.getNumberOfAttributeMappings()];
      for (int i = 0; i < parts.length; i++) {
        parts[i] = build(type.getAttributeMapping(i), values, load, session);
      }
      return HibernateVersions.instantiate(type, parts, session.getFactory());
    }
    JdbcMapping column = ((BasicValuedModelPart) part).getJdbcMapping();
    return column.convertToDomainValue(KeyMapping.fromKey(column, values.next()));
  }

  private static @Nullable Object columnValueOf(JdbcMapping column, @Nullable Object value) {
    return KeyMapping.toKey(column, column.convertToRelationalValue(value));
  }
}
