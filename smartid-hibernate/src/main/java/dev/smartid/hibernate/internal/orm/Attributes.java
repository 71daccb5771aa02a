package dev.smartid.hibernate.internal.orm;

import org.hibernate.generator.BeforeExecutionGenerator;
import org.hibernate.generator.Generator;
import org.hibernate.generator.internal.CurrentTimestampGeneration;
import org.hibernate.generator.internal.VersionGeneration;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.metamodel.mapping.EmbeddableMappingType;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.NonAggregatedIdentifierMapping;
import org.hibernate.metamodel.mapping.internal.ToOneAttributeMapping;
import org.hibernate.property.access.internal.PropertyAccessStrategyBackRefImpl;
import org.hibernate.property.access.internal.PropertyAccessStrategyIndexBackRefImpl;
import org.hibernate.property.access.spi.PropertyAccessStrategy;
import org.jspecify.annotations.Nullable;

/** Answers the questions about mapped attributes that Hibernate's SPI leaves open. */
public final class Attributes {
  private Attributes() {}

  /** Whether a part is a one-to-one that shares its owner's primary key or has no column. */
  public static boolean isOneToOneWithoutColumn(ModelPart part) {
    return part instanceof ToOneAttributeMapping toOne
        && toOne.getCardinality() == ToOneAttributeMapping.Cardinality.ONE_TO_ONE;
  }

  /** Whether a part is a to-one association with a {@code @JoinTable}. */
  public static boolean isToOneWithJoinTable(ModelPart part) {
    return part instanceof ToOneAttributeMapping toOne && toOne.hasJoinTable();
  }

  /**
   * Whether Hibernate has added the attribute to insert the join or order column of a
   * unidirectional collection.
   */
  public static boolean isBackref(AttributeMapping attribute) {
    PropertyAccessStrategy access = attribute.getPropertyAccess().getPropertyAccessStrategy();
    return access instanceof PropertyAccessStrategyBackRefImpl
        || access instanceof PropertyAccessStrategyIndexBackRefImpl;
  }

  /** Whether a backref's value is the id of an owner, and not Hibernate's placeholder for one. */
  public static boolean isOwnerId(@Nullable Object backrefValue) {
    return backrefValue != null && backrefValue != PropertyAccessStrategyBackRefImpl.UNKNOWN;
  }

  /** Whether an update generates the attribute's value by anything but Hibernate's timestamps. */
  public static boolean hasCustomUpdateGenerator(AttributeMapping attribute) {
    Generator generator = attribute.getGenerator();
    return generator instanceof BeforeExecutionGenerator
        && generator.generatesOnUpdate()
        && !(generator instanceof CurrentTimestampGeneration)
        && !(generator instanceof VersionGeneration);
  }

  /** The entity's own {@code @Id} attributes, as opposed to those of its {@code @IdClass}. */
  public static EmbeddableMappingType idAttributesOf(NonAggregatedIdentifierMapping id) {
    return id.getVirtualIdEmbeddable();
  }
}
