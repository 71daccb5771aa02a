package dev.smartid.hibernate.internal.model;

import static java.util.stream.Collectors.joining;

import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.orm.Filters;
import dev.smartid.hibernate.internal.orm.HibernateVersions;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.hibernate.boot.Metadata;
import org.hibernate.dialect.Dialect;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.jdbc.Work;
import org.hibernate.mapping.Column;
import org.hibernate.mapping.PersistentClass;
import org.hibernate.mapping.Selectable;

/**
 * What selects each column of a hierarchy's root table once, under the alias {@code t}. An asterisk
 * leaves out hidden columns that are invisible, and they may be visible in a table that the
 * application has made. Until the database has told which, the list names the mapped columns, and
 * those that the SQL in the classes' formulas, restrictions and filters reads.
 */
public final class SelectLists {

  private final Map<SmartType, String> byType = new HashMap<>();
  private final List<Work> questions = new ArrayList<>();

  SelectLists(
      SessionFactoryImplementor factory,
      Metadata metadata,
      MappedTables tables,
      Database database,
      Collection<SmartType> types) {
    Dialect dialect = factory.getJdbcServices().getDialect();
    for (SmartType type : types) {
      if (database.invisibleColumns() != null
          && type.persister().hasSubclasses()
          && !EntityTables.isTablePerClass(type.persister())) {
        Collection<Column> mapped = tables.get(type.key().table()).getColumns();
        Map<String, String> names = new LinkedHashMap<>();
        Stream.concat(
                mapped.stream().map(column -> column.getQuotedName(dialect)),
                columnsInSql(factory, metadata.getEntityBinding(type.persister().getEntityName())))
            .forEach(name -> names.putIfAbsent(SqlColumn.bare(name), "t." + name));
        byType.put(type, String.join(", ", names.values()));
        if (!factory.getSessionFactoryOptions().isMultiTenancyEnabled()) { // tenants may differ
          questions.add(connection -> byType.put(type, read(connection, type, mapped)));
        }
      }
    }
  }

  /** The select list for a type. */
  public String of(SmartType type) {
    return byType.getOrDefault(type, "*");
  }

  /** What start-up should ask the database. */
  List<Work> questions() {
    return questions;
  }

  private static Stream<String> columnsInSql(
      SessionFactoryImplementor factory, PersistentClass root) {
    List<String> pieces = new ArrayList<>();
    Optional.ofNullable(root.getWhere()).ifPresent(pieces::add);
    for (PersistentClass entity : root.getSubclassClosure()) {
      if (entity.getTable().equals(root.getTable())) {
        entity.getUnjoinedProperties().stream()
            .flatMap(property -> property.getSelectables().stream())
            .filter(Selectable::isFormula)
            .forEach(formula -> pieces.add(formula.getText()));
        pieces.addAll(Filters.conditionsOn(entity));
      }
    }
    return pieces.stream()
        .map(sql -> SqlColumn.expressionOf(HibernateVersions.templateOf(sql, factory)))
        .flatMap(SqlColumn::namesIn);
  }

  private static String read(Connection connection, SmartType type, Collection<Column> mapped)
      throws SQLException {
    List<String> invisible =
        new ArrayList<>(
            mapped.stream().map(Column::getName).filter(HiddenColumns::isHidden).toList());
    try (PreparedStatement select =
            connection.prepareStatement("select * from " + type.key().table() + " where 1 = 0");
        ResultSet rows = select.executeQuery()) {
      ResultSetMetaData visible = rows.getMetaData();
      for (int i = 1; i <= visible.getColumnCount(); i++) {
        invisible.remove(SqlColumn.bare(visible.getColumnLabel(i)));
      }
    }
    return "t.*" + invisible.stream().map(column -> ", t." + column).collect(joining());
  }
}
