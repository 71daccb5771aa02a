package dev.smartid.hibernate.internal.model;

import static java.util.stream.Collectors.toSet;

import dev.smartid.hibernate.internal.orm.Filters;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.Filter;
import org.hibernate.engine.spi.LoadQueryInfluencers;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.EntityMappingType;
import org.hibernate.metamodel.mapping.EntityValuedModelPart;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;

/** Finds the filters of a session that apply to smart entities. It runs no SQL. */
public final class EnabledFilters {
  /** The library's own filter. It has no condition, and is enabled inside {@code Trash.include}. */
  public static final String INCLUDE_TRASHED = "smartid_include_trashed";

  private final SmartModel model;
  private final SharedSessionContractImplementor session;
  private final Lookup lookup;

  public EnabledFilters(SmartModel model, SharedSessionContractImplementor session, Lookup lookup) {
    this.model = model;
    this.session = session;
    this.lookup = lookup;
  }

  /** The names of the enabled filters that the lookup applies, on whichever entity. */
  public Set<String> names() {
    LoadQueryInfluencers influencers = session.getLoadQueryInfluencers();
    if (!influencers.hasEnabledFilters()) {
      return Set.of();
    }
    return influencers.getEnabledFilterNames().stream()
        .filter(name -> !name.equals(INCLUDE_TRASHED))
        .filter(
            name ->
                lookup == Lookup.QUERY
                    || model.factory().getFilterDefinition(name).isAppliedToLoadByKey())
        .collect(toSet());
  }

  /**
   * The names of those that are defined on any class of a type, including the {@code @TenantId}
   * filter.
   */
  public Set<String> namesOn(SmartType type) {
    return namesOn(type.persister());
  }

  /**
   * The names of those that are defined on an entity class, smart or plain, or on its subclasses.
   */
  public Set<String> namesOn(EntityMappingType root) {
    Set<String> enabled = names();
    return enabled.isEmpty()
        ? enabled
        : EntityTables.classesOf(root).stream()
            .flatMap(entity -> declaredOn(entity, enabled).stream())
            .collect(toSet());
  }

  /** The subclasses of a type that add a filter to those that they inherit. */
  public List<EntityPersister> filteredSubclassesOf(SmartType type) {
    Set<String> enabled = type.persister().hasSubclasses() ? names() : Set.of();
    if (enabled.isEmpty()) {
      return List.of();
    }
    return EntityTables.classesOf(type.persister()).stream()
        .filter(
            entity ->
                entity.getSuperMappingType() != null
                    && declaredOn(entity, enabled).size()
                        > declaredOn(entity.getSuperMappingType(), enabled).size())
        .toList();
  }

  /** The condition that the filters of a class, inherited ones included, put on its rows. */
  public FilterCondition on(EntityPersister entity) {
    return new FilterCondition(
        model,
        session,
        entity,
        (predicates, tables) ->
            entity.applyFilterRestrictions(
                predicates, tables, true, enabled(), lookup == Lookup.BY_ID, null));
  }

  /** The condition that the filters on a collection of smart entities put on its members' rows. */
  public FilterCondition on(PluralAttributeMapping collection) {
    CollectionPersister persister = collection.getCollectionDescriptor();
    return new FilterCondition(
        model,
        session,
        ((EntityValuedModelPart) collection.getElementDescriptor())
            .getEntityMappingType()
            .getEntityPersister(),
        (predicates, tables) -> {
          if (persister.isOneToMany()) {
            persister.applyFilterRestrictions(predicates, tables, true, enabled(), false, null);
          } else {
            persister.applyBaseManyToManyRestrictions(
                predicates, tables, true, enabled(), null, null);
          }
        });
  }

  private Map<String, Filter> enabled() {
    return session.getLoadQueryInfluencers().getEnabledFilters();
  }

  private List<String> declaredOn(EntityMappingType entity, Set<String> enabled) {
    return Filters.namesOn(model.metadata().getEntityBinding(entity.getEntityName())).stream()
        .filter(enabled::contains)
        .toList();
  }
}
