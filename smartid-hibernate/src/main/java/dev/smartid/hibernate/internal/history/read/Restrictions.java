package dev.smartid.hibernate.internal.history.read;

import dev.smartid.hibernate.internal.db.RowSecurity;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.model.ComposedIdPart;
import dev.smartid.hibernate.internal.model.Declaration;
import dev.smartid.hibernate.internal.model.EnabledFilters;
import dev.smartid.hibernate.internal.model.EntityTables;
import dev.smartid.hibernate.internal.model.Lookup;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.orm.TenantFilter;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * Finds out whether a filter or row-level security applies to some types in a session. If none
 * does, rows need not be checked one by one.
 */
public final class Restrictions {
  private final HistoryServices history;
  private final SmartModel model;
  private final SharedSessionContractImplementor session;
  private final Collection<SmartType> types;
  private final boolean unmapped;

  /**
   * Creates the check for some types.
   *
   * @param unmapped whether to include the types that the persistence unit does not map
   */
  Restrictions(
      HistoryServices history,
      SharedSessionContractImplementor session,
      Collection<SmartType> types,
      boolean unmapped) {
    this.history = history;
    this.model = history.model();
    this.session = session;
    this.types = types;
    this.unmapped = unmapped;
  }

  /**
   * Whether an enabled filter or row-level security applies. A type's own tenant does not count.
   */
  public boolean exist(Lookup lookup) {
    return includeFilter(lookup) || includeRowSecurity();
  }

  public boolean includeRowSecurity() {
    return !model.database().rowSecurity().holding(session, rowSecurity()).isEmpty();
  }

  /**
   * Runs a query and returns its result, unless restrictions {@linkplain #exist exist}. The query
   * must restrict itself to the session's tenant.
   *
   * @param query is given an SQL condition to add, if there is one. The condition tests for
   *     row-level security within the query, so only an empty result needs a further statement.
   */
  public <T> Optional<List<T>> readIfNone(
      Lookup lookup, Function<Optional<String>, List<T>> query) {
    if (includeFilter(lookup)) {
      return Optional.empty();
    }
    Set<String> secured = rowSecurity();
    List<T> found =
        query.apply(
            secured.isEmpty()
                ? Optional.empty()
                : Optional.of("not (" + String.join(" or ", secured) + ")"));
    return !found.isEmpty() || model.database().rowSecurity().holding(session, secured).isEmpty()
        ? Optional.of(found)
        : Optional.empty();
  }

  public boolean includeFilter(Lookup lookup) {
    EnabledFilters filters = new EnabledFilters(model, session, lookup);
    Set<String> enabled = filters.names();
    if (enabled.isEmpty()) {
      return false;
    }
    // The filters of a type that is not mapped are unknown, so every enabled filter counts.
    return (unmapped && enabled.stream().anyMatch(this::isTheApplications))
        || types.stream()
            .anyMatch(type -> filters.namesOn(type).stream().anyMatch(this::isTheApplications))
        || endTypes().stream().anyMatch(type -> !filters.namesOn(type).isEmpty());
  }

  private boolean isTheApplications(String filter) {
    return !filter.equals(TenantFilter.NAME);
  }

  /** SQL conditions, at least one of which is true if row-level security applies. */
  private Set<String> rowSecurity() {
    Set<String> conditions = new TreeSet<>();
    RowSecurity security = model.database().rowSecurity();
    Stream.concat(types.stream(), endTypes().stream())
        .flatMap(type -> EntityTables.classesOf(type.persister()).stream())
        .forEach(
            entity -> security.appliesTo(EntityTables.ownTable(entity)).ifPresent(conditions::add));
    if (unmapped) {
      security.appliesInSchemaOf(history.tableName()).ifPresent(conditions::add);
    }
    return conditions;
  }

  /** The types of the parents and targets that ids of these types can contain, at any depth. */
  private Set<SmartType> endTypes() {
    Set<SmartType> ends = new HashSet<>();
    Deque<SmartType> open = new ArrayDeque<>(types);
    while (!open.isEmpty()) {
      Declaration declaration = open.remove().declaration();
      for (ComposedIdPart end : declaration.ends()) {
        model.types().stream()
            .filter(other -> declaration.takes(end, other.name()))
            .filter(ends::add)
            .forEach(open::add);
      }
    }
    return ends;
  }
}
