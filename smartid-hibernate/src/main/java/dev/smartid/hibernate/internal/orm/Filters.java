package dev.smartid.hibernate.internal.orm;

import java.util.List;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.query.spi.QueryOptions;
import org.hibernate.sql.ast.SqlAstTranslator;
import org.hibernate.sql.ast.tree.select.SelectStatement;
import org.hibernate.sql.exec.spi.JdbcOperation;
import org.hibernate.sql.exec.spi.JdbcParameterBindings;

/** The calls that applying filters takes, whose classes differ between Hibernate versions. */
public final class Filters {
  private Filters() {}

  /** The name of each filter on an entity class, inherited ones included. */
  public static List<String> namesOn(PersistentClass entity) {
    List<?> filters = entity.getFilters();
    return filters.stream().map(Filters::nameOf).toList();
  }

  private static String nameOf(Object filter) {
    try {
      return String.valueOf(
          HibernateVersions.invoke(filter.getClass().getMethod("getName"), filter));
    } catch (NoSuchMethodException e) {
      throw new LinkageError("This Hibernate version is not supported.", e);
    }
  }

  /** Translates a select to SQL and its parameters. */
  public static JdbcOperation translate(SelectStatement select, SessionFactoryImplementor factory) {
    SqlAstTranslator<? extends JdbcOperation> translator =
        factory
            .getJdbcServices()
            .getJdbcEnvironment()
            .getSqlAstTranslatorFactory()
            .buildSelectTranslator(factory, select);
    return translator.translate(JdbcParameterBindings.NO_BINDINGS, QueryOptions.NONE);
  }
}
