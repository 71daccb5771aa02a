package dev.smartid.hibernate.internal.orm;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.Function;
import org.hibernate.LockOptions;
import org.hibernate.engine.spi.LoadQueryInfluencers;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.loader.ast.internal.LoaderSelectBuilder;
import org.hibernate.metamodel.mapping.ModelPart;
import org.hibernate.metamodel.mapping.PluralAttributeMapping;
import org.hibernate.sql.ast.spi.SqlAliasBaseManager;
import org.hibernate.sql.ast.tree.expression.JdbcParameter;
import org.hibernate.sql.ast.tree.expression.SelfRenderingSqlFragmentExpression;
import org.hibernate.sql.ast.tree.from.TableGroup;
import org.hibernate.sql.ast.tree.select.QuerySpec;
import org.hibernate.sql.ast.tree.select.SelectStatement;
import org.hibernate.sql.results.graph.basic.BasicResult;
import org.hibernate.sql.results.internal.SqlSelectionImpl;

/** Has Hibernate write the select that loads a collection, with its restrictions and its order. */
public final class CollectionSelects {
  /** Hibernate 7.4 also takes a generator of aliases. */
  private static final Method CREATE =
      Arrays.stream(LoaderSelectBuilder.class.getMethods())
          .filter(method -> method.getName().equals("createSelect"))
          .filter(method -> method.getParameterTypes()[2] == ModelPart.class)
          .findFirst()
          .orElseThrow();

  private CollectionSelects() {}

  /**
   * The select, with a parameter for each column of the owner's key.
   *
   * @param filter the name of one to enable, which has no parameters
   * @param list gives what to select, for the alias of the table that has the owner's key
   */
  @SuppressWarnings({"deprecation", "removal"}) // Hibernate's loaders still take LockOptions
  public static String of(
      PluralAttributeMapping collection, String filter, Function<String, String> list) {
    SessionFactoryImplementor factory = collection.getCollectionDescriptor().getFactory();
    LoadQueryInfluencers influencers = new LoadQueryInfluencers(factory);
    influencers.enableFilter(filter);
    Consumer<JdbcParameter> unused = parameter -> {};
    Object[] arguments = {
      collection,
      null,
      collection.getKeyDescriptor(),
      // Any result but the elements, for which it would join more tables.
      new BasicResult<>(
          0, null, factory.getTypeConfiguration().getBasicTypeForJavaType(Integer.class)),
      1,
      influencers,
      LockOptions.NONE,
      unused,
      new SqlAliasBaseManager(),
      factory
    };
    arguments[CREATE.getParameterCount() - 1] = factory;
    SelectStatement select =
        (SelectStatement)
            requireNonNull(
                HibernateVersions.invoke(
                    CREATE,
                    LoaderSelectBuilder.class,
                    Arrays.copyOf(arguments, CREATE.getParameterCount())));
    QuerySpec query = select.getQuerySpec();
    TableGroup tables = query.getFromClause().getRoots().get(0);
    String alias =
        tables
            .resolveTableReference(
                tables.getNavigablePath(), collection.getKeyDescriptor().getKeyTable())
            .getIdentificationVariable();
    query.getSelectClause().getSqlSelections().clear();
    query
        .getSelectClause()
        .addSqlSelection(
            new SqlSelectionImpl(new SelfRenderingSqlFragmentExpression(list.apply(alias))));
    return Filters.translate(query, factory).getSqlString();
  }
}
