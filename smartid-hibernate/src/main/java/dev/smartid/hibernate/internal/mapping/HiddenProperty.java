package dev.smartid.hibernate.internal.mapping;

import dev.smartid.hibernate.internal.db.Databases;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.InstanceMarks;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.sql.Types;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.hibernate.boot.spi.MetadataBuildingContext;
import org.hibernate.engine.config.spi.ConfigurationService;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.mapping.Column;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.mapping.RootClass;
import org.hibernate.mapping.SyntheticProperty;
import org.hibernate.mapping.Table;
import org.hibernate.property.access.spi.Getter;
import org.hibernate.property.access.spi.PropertyAccess;
import org.hibernate.property.access.spi.PropertyAccessStrategy;
import org.hibernate.property.access.spi.Setter;
import org.jspecify.annotations.Nullable;

/**
 * A hidden column as a property that the class does not have. It loads with the row, and stays out
 * of the JPA metamodel. The persister takes its value from the state; nothing is set on the entity.
 */
public final class HiddenProperty extends SyntheticProperty {
  private boolean synthetic = true;

  private HiddenProperty() {}

  static void addTo(RootClass root, MetadataBuildingContext context) {
    add(root, context, HiddenColumns.MARK, false);
    // An @SQLInsert has no parameter for it, so such rows begin with the column's default.
    add(
        root,
        context,
        HiddenColumns.COUNTER,
        root.getSubclassClosure().stream().allMatch(entity -> entity.getCustomSQLInsert() == null));
  }

  /** Adds a hidden column that no property maps. */
  static Column addColumn(
      Table table, MetadataBuildingContext context, String name, boolean insertable) {
    Column column =
        Additions.column(
            context,
            table,
            name,
            Long.class,
            insertable ? Additions.Written.ON_INSERT : Additions.Written.NEVER);
    column.setSqlType(
        Databases.of(
                context.getMetadataCollector().getDatabase().getDialect(),
                context
                    .getBootstrapContext()
                    .getServiceRegistry()
                    .requireService(ConfigurationService.class)
                    .getSettings())
            .hiddenColumnType());
    column.setSqlTypeCode(Types.BIGINT);
    column.setNullable(false);
    column.setDefaultValue("0");
    return column;
  }

  private static void add(
      RootClass root, MetadataBuildingContext context, String name, boolean insertable) {

    HiddenProperty property = new HiddenProperty();
    property.setName(name);
    property.setValue(addColumn(root.getTable(), context, name, insertable).getValue());
    property.setInsertable(insertable);
    property.setUpdateable(false);
    property.setOptional(true);
    property.setOptimisticLocked(false);
    root.addProperty(property);
  }

  /**
   * Runs work for which an entity's hidden properties count as ordinary ones. Hibernate 7 leaves
   * synthetic properties out of the staging table for bulk inserts, although its offsets count
   * them, and the table must carry {@code smartid_version}.
   */
  public static <T> T whileOrdinary(PersistentClass entity, Supplier<T> work) {
    List<HiddenProperty> hidden =
        entity.getPropertyClosure().stream()
            .filter(HiddenProperty.class::isInstance)
            .map(HiddenProperty.class::cast)
            .toList();
    hidden.forEach(property -> property.synthetic = false);
    try {
      return work.get();
    } finally {
      hidden.forEach(property -> property.synthetic = true);
    }
  }

  /** A synthetic property is no part of the JPA metamodel. */
  @Override
  public boolean isSynthetic() {
    return synthetic;
  }

  @Override
  public PropertyAccessStrategy getPropertyAccessStrategy(Class<?> owner) {
    return new Access(getName().equals(HiddenColumns.MARK));
  }

  private record Access(boolean isMark)
      implements PropertyAccessStrategy, PropertyAccess, Getter, Setter {
    /** Null says that the value is not known. */
    @Override
    public @Nullable Object get(Object entity) {
      return isMark && InstanceMarks.isKnownLive(entity) ? Long.valueOf(0) : null;
    }

    @Override
    public @Nullable Object getForInsert(
        Object entity, Map<Object, Object> merged, SharedSessionContractImplementor session) {
      return get(entity);
    }

    @Override
    public void set(Object entity, @Nullable Object value) {}

    @Override
    public Class<?> getReturnTypeClass() {
      return Long.class;
    }

    @Override
    public java.lang.reflect.Type getReturnType() {
      return Long.class;
    }

    @Override
    public @Nullable Member getMember() {
      return null;
    }

    @Override
    public @Nullable String getMethodName() {
      return null;
    }

    @Override
    public @Nullable Method getMethod() {
      return null;
    }

    @Override
    public PropertyAccess buildPropertyAccess(Class<?> owner, String name, boolean setterRequired) {
      return this;
    }

    @Override
    public PropertyAccessStrategy getPropertyAccessStrategy() {
      return this;
    }

    @Override
    public Getter getGetter() {
      return this;
    }

    @Override
    public Setter getSetter() {
      return this;
    }
  }
}
