package dev.smartid.hibernate.internal.history.past;

import static java.util.Objects.requireNonNull;

import dev.smartid.hibernate.internal.model.EnabledFilters;
import dev.smartid.hibernate.internal.orm.Filters;
import dev.smartid.hibernate.internal.orm.TenantFilter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.hibernate.Filter;
import org.hibernate.engine.spi.LoadQueryInfluencers;
import org.hibernate.engine.spi.SessionImplementor;

/** The application's filters that a session has enabled, each with its parameters. */
record SessionFilters(Map<String, Map<String, Object>> filters) {
  static SessionFilters of(SessionImplementor session) {
    Map<String, Map<String, Object>> filters = new HashMap<>();
    for (String name : namesIn(session)) {
      Filter filter = requireNonNull(session.getLoadQueryInfluencers().getEnabledFilter(name));
      Map<String, Object> values = new HashMap<>();
      for (String parameter : session.getFactory().getFilterDefinition(name).getParameterNames()) {
        Object value = Filters.valueOf(filter, parameter);
        if (value != null) {
          values.put(
              parameter, value instanceof Collection<?> list ? new ArrayList<>(list) : value);
        }
      }
      filters.put(name, values);
    }
    return new SessionFilters(filters);
  }

  /** Enables these in a session, and no others. */
  void applyTo(SessionImplementor session) {
    LoadQueryInfluencers influencers = session.getLoadQueryInfluencers();
    namesIn(session).forEach(influencers::disableFilter);
    filters.forEach(
        (name, values) -> {
          Filter filter = influencers.enableFilter(name);
          values.forEach(
              (parameter, value) -> {
                if (value instanceof Collection<?> list) {
                  filter.setParameterList(parameter, list);
                } else {
                  filter.setParameter(parameter, value);
                }
              });
        });
  }

  private static List<String> namesIn(SessionImplementor session) {
    return session.getLoadQueryInfluencers().getEnabledFilterNames().stream()
        .filter(
            name -> !name.equals(TenantFilter.NAME) && !name.equals(EnabledFilters.INCLUDE_TRASHED))
        .toList();
  }
}
