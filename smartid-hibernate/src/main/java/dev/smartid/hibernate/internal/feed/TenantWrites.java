package dev.smartid.hibernate.internal.feed;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.model.SmartModel;
import dev.smartid.hibernate.internal.model.Tenants;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.hibernate.SessionBuilder;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.resource.jdbc.spi.StatementInspector;
import org.jspecify.annotations.Nullable;

/**
 * Hibernate opens no session without a tenant, so a handler may have a made-up one. This keeps such
 * a session from writing to the tables that have a {@code @TenantId}. It looks at the SQL, as that
 * is where entities, HQL and native queries meet.
 */
final class TenantWrites {
  private static final Pattern TEXT_OR_COMMENT =
      Pattern.compile("'[^']*+'|/\\*.*?\\*/|--[^\\n]*+", Pattern.DOTALL);

  /** Its group is the name of the table. It also finds the writes in a {@code with} clause. */
  private static final Pattern WRITE =
      Pattern.compile(
          "\\b(?:(?:insert|merge|replace)(?:\\s+ignore)?\\s+into|(?<!key )update(?:\\s+(?:ignore|only))?)"
              + "\\s+((?:\"[^\"]*+\"|`[^`]*+`|[^\\s(])++)",
          Pattern.CASE_INSENSITIVE);

  private final @Nullable StatementInspector applications;

  /** The names of the entity classes that have a tenant, by table. */
  private final Map<String, String> byTable = new HashMap<>();

  /** The same by their {@code @SQLInsert}, which may call a procedure. */
  private final Map<String, String> byCustomInsert = new HashMap<>();

  TenantWrites(SmartModel model) {
    this.applications = model.factory().getSessionFactoryOptions().getStatementInspector();
    for (PersistentClass entity : model.metadata().getEntityBindings()) {
      EntityPersister persister =
          model.factory().getMappingMetamodel().getEntityDescriptor(entity.getEntityName());
      SqlColumn column = entity.getMappedClass() == null ? null : Tenants.columnOf(persister);
      if (column != null) {
        String name = persister.getMappedClass().getSimpleName();
        byTable.putIfAbsent(bare(persister.getMappedTableDetails().getTableName()), name);
        byTable.putIfAbsent(bare(column.table()), name);
        if (entity.getCustomSQLInsert() != null) {
          byCustomInsert.put(entity.getCustomSQLInsert(), name);
        }
      }
    }
  }

  @SuppressWarnings({"deprecation", "removal"}) // Hibernate 6.6 lacks the successor
  void refuseIn(SessionBuilder options) {
    options.statementInspector((StatementInspector) this::inspect);
  }

  private @Nullable String inspect(String sql) {
    String entity = byCustomInsert.get(sql);
    Matcher write = WRITE.matcher(TEXT_OR_COMMENT.matcher(sql).replaceAll(" "));
    while (entity == null && write.find()) {
      entity = byTable.get(bare(write.group(1)));
    }
    if (entity != null) {
      throw new SmartIdException(
          "Cannot store a %s for a change set of no tenant or of several, as its @TenantId would have no value. Pass over such change sets, or give each tenant its own consumer, with forTenant or @FeedConsumer(tenants = ..)."
              .formatted(entity));
    }
    return applications == null ? sql : applications.inspect(sql);
  }

  /** A table's name without its schema, quotes and letter case. */
  private static String bare(String table) {
    return SqlColumn.bare(table.substring(table.lastIndexOf('.') + 1));
  }
}
