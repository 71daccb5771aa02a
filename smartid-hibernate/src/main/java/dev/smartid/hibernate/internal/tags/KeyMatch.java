package dev.smartid.hibernate.internal.tags;

import static java.util.stream.Collectors.joining;

import dev.smartid.SmartIdException;
import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.KeyColumns;
import dev.smartid.hibernate.internal.model.SmartType;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.IntConsumer;
import org.hibernate.sql.ast.spi.SqlAppender;
import org.hibernate.type.SqlTypes;
import org.hibernate.type.descriptor.jdbc.JdbcType;
import org.jspecify.annotations.Nullable;

/**
 * The two sides of a comparison between an entity's key and the key that its tag links keep as
 * text. Where it can, it converts the link's side, so that the entity's primary key serves the
 * join.
 */
final class KeyMatch {
  private final Database database;
  private final TagTables tables;
  private final SmartType type;

  KeyMatch(Database database, TagTables tables, SmartType type) {
    this.database = database;
    this.tables = tables;
    this.type = type;
  }

  /**
   * Writes a condition that holds if the entity has one of some links, and is false if it is
   * absent.
   *
   * @param column writes the entity's key column at a position
   * @param links writes the from and the where clause of those links
   */
  void write(SqlAppender sql, IntConsumer column, Runnable links) {
    if (!database.prefersExists()) {
      column.accept(0);
      sql.appendSql(" is not null and ");
      writeEntitySide(sql, column);
      sql.appendSql(" in (select " + linkSide());
      links.run();
      sql.appendSql(" and " + isOfType() + ")");
      return;
    }
    sql.appendSql("exists (select 1");
    links.run();
    sql.appendSql(" and " + isOfType() + " and " + linkSide() + " = ");
    writeEntitySide(sql, column);
    if (!type.keyIsId() && castTarget() != null) { // the same again, for the links' index
      sql.appendSql(" and " + TagTables.SOURCE + " = '" + type.name() + "@' || ");
      writeInto(sql, spelling(0), column, 0);
    }
    sql.appendSql(")");
  }

  /** A condition for the links of this type's entities. A type is letters and digits. */
  private String isOfType() {
    return TagTables.SOURCE + " like '" + type.name() + "@%'";
  }

  private String linkSide() {
    if (type.keyIsId()) {
      return TagTables.SOURCE;
    }
    String key = tables.column("entityKey");
    String sqlType = castTarget();
    // A database may convert before it filters, and other types' keys would fail that.
    return sqlType == null
        ? key
        : "cast(case when %s then %s end as %s)".formatted(isOfType(), key, sqlType);
  }

  private void writeEntitySide(SqlAppender sql, IntConsumer column) {
    KeyColumns key = type.key();
    if (key.size() == 1
        && (type.keyIsId() || castTarget() != null || javaType(0) == String.class)) {
      column.accept(0);
      return;
    }
    sql.appendSql("concat(''");
    String separator = ", ";
    for (int position : key.storedOrder()) {
      String text =
          key.size() == 1
              ? spelling(position)
              : "replace(replace(" + spelling(position) + ", '_', '__'), '.', '_-')";
      sql.appendSql(separator);
      writeInto(sql, text, column, position);
      separator = ", '.', ";
    }
    sql.appendSql(")");
  }

  private static void writeInto(SqlAppender sql, String text, IntConsumer column, int position) {
    sql.appendSql(text.substring(0, text.indexOf('?')));
    column.accept(position);
    sql.appendSql(text.substring(text.indexOf('?') + 1));
  }

  private @Nullable String castTarget() {
    if (type.key().size() > 1) {
      return null;
    }
    if (List.of(Long.class, Integer.class, Short.class, Byte.class).contains(javaType(0))
        && jdbcType(0).isInteger()) {
      return database.wholeNumberType();
    }
    return javaType(0) == UUID.class && jdbcType(0).getDdlTypeCode() == SqlTypes.UUID
        ? "uuid"
        : null;
  }

  /** SQL that spells a column, which stands for the question mark, as an id does. */
  @SuppressWarnings("EnumOrdinal") // it is what the column stores
  private String spelling(int position) {
    Class<?> javaType = javaType(position);
    if (javaType == UUID.class) {
      return "lower("
          + (jdbcType(position).isBinary() && jdbcType(position).getDdlTypeCode() != SqlTypes.UUID
              ? database.hex("?")
              : "replace(concat('', ?), '-', '')")
          + ")";
    }
    if (javaType == Boolean.class) {
      return "case when ? then 'true' else 'false' end";
    }
    if (javaType.isEnum() && jdbcType(position).isNumber()) {
      return Arrays.stream(javaType.getEnumConstants())
          .map(
              constant ->
                  " when %d then '%s'"
                      .formatted(((Enum<?>) constant).ordinal(), ((Enum<?>) constant).name()))
          .collect(joining("", "case ?", " end"));
    }
    if (javaType == Instant.class || javaType == LocalDateTime.class) {
      throw new SmartIdException(
          "A query cannot test the tags of a %s, as its key holds a time. Use Tags.taggedWith and SmartSession.resolve."
              .formatted(type));
    }
    return "concat('', ?)";
  }

  private Class<?> javaType(int position) {
    return type.key().columns().get(position).mapping().getJdbcJavaType().getJavaTypeClass();
  }

  private JdbcType jdbcType(int position) {
    return type.key().columns().get(position).mapping().getJdbcType();
  }
}
