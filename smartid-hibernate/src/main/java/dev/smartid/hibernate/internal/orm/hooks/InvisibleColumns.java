package dev.smartid.hibernate.internal.orm.hooks;

import dev.smartid.hibernate.internal.db.Databases;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.orm.Decorators;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Locale;
import java.util.Map;
import org.hibernate.boot.model.naming.Identifier;
import org.hibernate.boot.model.relational.QualifiedTableName;
import org.hibernate.boot.registry.StandardServiceInitiator;
import org.hibernate.mapping.Table;
import org.hibernate.service.spi.ServiceRegistryImplementor;
import org.hibernate.tool.schema.extract.spi.ColumnInformation;
import org.hibernate.tool.schema.extract.spi.ExtractionContext;
import org.hibernate.tool.schema.extract.spi.InformationExtractor;
import org.hibernate.tool.schema.extract.spi.NameSpaceTablesInformation;
import org.hibernate.tool.schema.extract.spi.TableInformation;
import org.hibernate.tool.schema.internal.HibernateSchemaManagementTool;
import org.hibernate.tool.schema.internal.SchemaManagementToolInitiator;
import org.hibernate.tool.schema.spi.ExtractionTool;
import org.hibernate.tool.schema.spi.SchemaManagementTool;
import org.jspecify.annotations.Nullable;

/**
 * Shows the hidden columns to Hibernate's schema validation and update. They would miss an
 * invisible column on H2, whose driver leaves it out, and wherever they read tables one by one,
 * which they do with {@code select *}.
 */
final class InvisibleColumns implements StandardServiceInitiator<SchemaManagementTool> {
  @Override
  public Class<SchemaManagementTool> getServiceInitiated() {
    return SchemaManagementTool.class;
  }

  @Override
  public SchemaManagementTool initiateService(
      Map<String, Object> settings, ServiceRegistryImplementor registry) {
    SchemaManagementTool standard =
        SchemaManagementToolInitiator.INSTANCE.initiateService(settings, registry);
    return standard.getClass() == HibernateSchemaManagementTool.class ? new Tool() : standard;
  }

  private static final class Tool extends HibernateSchemaManagementTool {
    @Override
    public ExtractionTool getExtractionTool() {
      return Decorators.around(
          ExtractionTool.class,
          super.getExtractionTool(),
          (method, arguments, call) -> {
            Object result = call.get();
            return result instanceof InformationExtractor extractor
                    && arguments[0] instanceof ExtractionContext context
                ? completing(extractor, context)
                : result;
          });
    }
  }

  private static InformationExtractor completing(
      InformationExtractor extractor, ExtractionContext context) {
    return Decorators.around(
        InformationExtractor.class,
        extractor,
        (method, arguments, call) -> {
          Object result = call.get();
          if (result instanceof TableInformation table) {
            complete(table, context);
          }
          return result instanceof NameSpaceTablesInformation tables
              ? completing(tables, context)
              : result;
        });
  }

  private static NameSpaceTablesInformation completing(
      NameSpaceTablesInformation tables, ExtractionContext context) {
    return new NameSpaceTablesInformation(context.getJdbcEnvironment().getIdentifierHelper()) {
      @Override
      public void addTableInformation(TableInformation table) {
        tables.addTableInformation(table);
      }

      @Override
      public @Nullable TableInformation getTableInformation(String name) {
        return tables.getTableInformation(name);
      }

      @Override
      public @Nullable TableInformation getTableInformation(Table mapped) {
        TableInformation table = tables.getTableInformation(mapped);
        if (table != null
            && mapped.getColumns().stream()
                .map(column -> column.getName())
                .anyMatch(
                    name ->
                        HiddenColumns.isHidden(name)
                            && table.getColumn(Identifier.toIdentifier(name)) == null)) {
          complete(table, context);
        }
        return table;
      }
    };
  }

  private static void complete(TableInformation table, ExtractionContext context) {
    String select = Databases.invisibleColumnsOf(context.getJdbcEnvironment().getDialect());
    if (select == null) {
      return;
    }
    QualifiedTableName name = table.getName();
    Identifier schema = name.getSchemaName() == null ? name.getCatalogName() : name.getSchemaName();
    try {
      context.getQueryResults(
          select,
          new Object[] {schema == null ? null : schema.getText(), name.getTableName().getText()},
          rows -> {
            while (rows.next()) {
              String column = rows.getString(1).toLowerCase(Locale.ROOT);
              if (HiddenColumns.isHidden(column)) {
                table.addColumn(describe(table, column));
              }
            }
            return table;
          });
    } catch (SQLException e) {
      throw context
          .getJdbcEnvironment()
          .getSqlExceptionHelper()
          .convert(e, "Cannot read the invisible columns of " + name);
    }
  }

  /** A proxy, as the interface differs between Hibernate's versions. */
  private static ColumnInformation describe(TableInformation table, String column) {
    return Decorators.around(
        ColumnInformation.class,
        column,
        (method, arguments, call) ->
            switch (method) {
              case "getContainingTableInformation" -> table;
              case "getColumnIdentifier" -> Identifier.toIdentifier(column);
              case "getTypeCode" -> Types.BIGINT;
              case "getTypeName" -> "bigint";
              case "getColumnSize", "getDecimalDigits" -> 0;
              case "getNullable" -> null;
              default -> call.get();
            });
  }
}
