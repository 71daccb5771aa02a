package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.hibernate.internal.orm.SqlFunctions;
import dev.smartid.hibernate.internal.session.Settings;
import dev.smartid.hibernate.internal.session.SmartRuntime;
import dev.smartid.hibernate.internal.tags.TagFunction;
import java.util.List;
import org.hibernate.boot.model.FunctionContributions;
import org.hibernate.boot.model.FunctionContributor;
import org.hibernate.type.spi.TypeConfiguration;

/** Adds {@code tagged_all} and {@code tagged_any} to HQL, if tags are enabled. */
public final class TagFunctions implements FunctionContributor {
  @Override
  public void contributeFunctions(FunctionContributions functions) {
    if (!new Settings(functions.getServiceRegistry()).tagsEnabled()) {
      return;
    }
    TypeConfiguration types = functions.getTypeConfiguration();
    for (boolean all : List.of(true, false)) {
      TagFunction function =
          new TagFunction(all, () -> SmartRuntime.of(types.getSessionFactory()).model());
      functions
          .getFunctionRegistry()
          .register(function.name(), SqlFunctions.predicate(function.name(), types, function));
    }
  }
}
