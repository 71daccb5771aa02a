package dev.smartid.hibernate.internal.history;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.RowRef;
import dev.smartid.hibernate.internal.model.SmartType;
import dev.smartid.hibernate.internal.sql.ColumnKind;
import dev.smartid.hibernate.internal.sql.Jdbc;
import dev.smartid.hibernate.internal.sql.JsonSql;
import dev.smartid.hibernate.internal.sql.JsonSql.Given;
import dev.smartid.hibernate.internal.sql.KeyColumns;
import dev.smartid.hibernate.internal.sql.Sql;
import dev.smartid.hibernate.internal.sql.SqlColumn;
import dev.smartid.hibernate.internal.sql.SqlFlavor;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * The {@code insert ... select} that makes versions of one type's rows inside the database. It
 * writes only those whose case is plain, and returns their ids and numbers.
 */
final class CopyStatement {
  private final JsonSql json;
  private final SqlFlavor flavor;
  private final String history;
  private final ColumnKind key;
  private final Map<Case, Text> texts = new EnumMap<>(Case.class);

  /** What the transaction did to a row, and so what the row and its history must look like. */
  enum Case {
    /** The row is live, and its id is random and new. */
    FRESH,
    /** The row is live, and no version is left over under its id. */
    CREATED,
    /** The row is live, and differs from a live last version of an earlier transaction. */
    CHANGED,
    /** The row is trashed, and has a live last version of an earlier transaction. */
    TRASHED;

    boolean isFirst() {
      return this == FRESH || this == CREATED;
    }
  }

  /** The statement before and after the table of its rows. */
  private record Text(String head, String tail) {}

  /** The expressions for a row, and the joins that they need. */
  private record Source(String tenant, String number, String mark, String document, String joins) {}

  private CopyStatement(
      Versions versions, JsonSql json, SmartType type, SqlDocument document, String expression) {
    this.json = json;
    this.flavor = versions.model().flavor();
    this.history = versions.tableName();
    this.key = document.plainKindOf(type.key().columns().get(0));
    for (Case kind : Case.values()) {
      texts.put(kind, text(type, kind, expression, document.guards()));
    }
  }

  /**
   * The statement for a type, if it is one class in one table, under a key of one column, owns no
   * collection, and has only values that SQL can spell.
   */
  static Optional<CopyStatement> of(
      Versions versions, SharedSessionContractImplementor session, SmartType type) {
    JsonSql json = JsonSql.of(versions.model().flavor(), session);
    Shape shape = versions.readerOf(type).shapeOf(type.persister());
    List<SqlColumn> naming =
        Stream.concat(type.key().columns().stream(), Stream.ofNullable(type.tenant())).toList();
    List<SqlColumn> columns = Stream.concat(naming.stream(), shape.columns()).distinct().toList();
    if (json == null
        || shape.name() != null
        || type.key().size() > 1
        || shape.parts().anyMatch(Part.Many.class::isInstance)
        || columns.stream()
            .anyMatch(
                column ->
                    !column.table().equals(type.key().table())
                        || column.name().contains(SqlColumn.ALIAS))) {
      return Optional.empty();
    }
    SqlDocument document = new SqlDocument(json, session, describe(json, session, columns));
    SqlColumn tenant = type.tenant();
    if (naming.stream().map(document::plainKindOf).anyMatch(ColumnKind.OTHER::equals)
        || (tenant != null && tenant.mapping().getValueConverter() != null)) {
      return Optional.empty();
    }
    return Optional.ofNullable(document.of(shape))
        .map(expression -> new CopyStatement(versions, json, type, document, expression));
  }

  /** From how many rows on the statement is faster than reading them back. */
  int fewestRows() {
    return json.fewestRows();
  }

  boolean canName(RowRef row) {
    return json.canGive(row.key().toString());
  }

  /** The statement for some rows, which the transaction has locked and counted. */
  Sql sql(Case kind, List<Given> rows, Commit commit) {
    Text text = requireNonNull(texts.get(kind));
    Sql given = json.given(key, rows);
    Sql.Parameter change = Sql.text(commit.change());
    Sql.Parameter time = Sql.value(flavor.timeValue(commit.at()));
    Sql insert =
        new Sql(text.head)
            .bind(List.of(change, time, Sql.text(commit.actor()), Sql.text(commit.reason())))
            .add(given)
            .add(text.tail)
            .bind(kind.isFirst() ? List.of() : List.of(time, change));
    if (kind != Case.CREATED || !flavor.readsLagBehindWrites()) {
      return insert;
    }
    // An insert locks the gaps that it reads, and neighbours would deadlock. A select does not.
    return new Sql("begin not atomic declare smartid_found bigint;")
        .add(" select count(*) into smartid_found from ")
        .add(given)
        .add(" straight_join " + history + " p force index (primary) on p.entity_id = w.id;")
        .add(" if smartid_found = 0 then ")
        .add(insert)
        .add("; end if; end");
  }

  private Text text(SmartType type, Case kind, String document, List<String> guards) {
    Source row = source(type, document, guards);
    boolean trashed = kind == Case.TRASHED;
    List<String> conditions = new ArrayList<>();
    conditions.add(row.mark + (trashed ? " <> 0" : " = 0"));
    conditions.add(json.isSpelledAsInJava(row.document));
    if (!flavor.looksUpLaterally()) {
      conditions.addAll(guards);
    }
    if (key == ColumnKind.TEXT && flavor.matchesTextLoosely()) { // the id must spell the stored key
      conditions.add("cast(" + type.key().list("t") + " as binary) = cast(w.k as binary)");
    }
    String lookUp = "";
    if (kind.isFirst()) {
      conditions.add(row.number + " = 1");
      if (kind == Case.CREATED && !flavor.readsLagBehindWrites()) {
        lookUp = lastVersion(row, kind);
        conditions.add("p.version_number is null");
      }
    } else {
      lookUp = lastVersion(row, kind);
      conditions.add("p.version_number = " + row.number + " - 1 and p.trash_mark is null");
      conditions.add("p.changed_at <= ? and (p.change_id <> ? or p.kind = 'baseline')");
      if (!trashed) {
        conditions.add("p.state <> " + row.document);
      }
    }
    return new Text(
        "insert into %s (%s, entity_type) select w.id, %s, ?, ?, ?, ?, '%s', '%s', %s, %s, %s, '%s' from "
            .formatted(
                history,
                HistoryTable.COLUMNS,
                row.number,
                trashed ? "trashed" : "live",
                kind.isFirst() ? "created" : "changed",
                row.document,
                trashed ? row.mark + ", w.root" : "null, null",
                row.tenant,
                type.name()),
        row.joins
            + lookUp
            + " where "
            + String.join(" and ", conditions)
            + flavor.returning(Copier.RETURNED));
  }

  /** Each join leaves the planner one way: from the given rows, by primary key. */
  private Source source(SmartType type, String document, List<String> guards) {
    SqlColumn column = type.tenant();
    String tenant = column == null ? "''" : json.exactText(column.sql("t"));
    String number = "abs(t." + HiddenColumns.COUNTER + ")";
    String mark = "t." + HiddenColumns.MARK;
    String table = type.key().table() + " t" + flavor.primaryKeyHint();
    String byKey = type.key().list("t") + " = " + json.givenKey(key);
    if (!flavor.looksUpLaterally()) {
      return new Source(
          tenant, number, mark, document, flavor.orderedJoin() + table + " on " + byKey);
    }
    return new Source(
        column == null ? tenant : "r.tenant",
        "r.n",
        "r.mark",
        "r.document",
        " cross join lateral (select %s as n, %s as mark, %s as document%s from %s where %s limit 1) r"
            .formatted(
                number,
                mark,
                document,
                column == null ? "" : ", " + tenant + " as tenant",
                table,
                Stream.concat(Stream.of(byKey), guards.stream()).collect(joining(" and "))));
  }

  /**
   * Joins the last version as {@code p}. Without a lateral join it is the one that the counter
   * names, and the primary key objects if there is a later one.
   */
  private String lastVersion(Source row, Case kind) {
    String own = "p.entity_id = w.id and p.tenant = " + row.tenant;
    if (flavor.looksUpLaterally()) {
      return " left join lateral (select * from %s p where %s order by version_number desc limit 1) p on true"
          .formatted(history, own);
    }
    return flavor.orderedJoin()
        + history
        + " p"
        + flavor.primaryKeyHint()
        + " on "
        + own
        + (kind.isFirst() ? "" : " and p.version_number = " + row.number + " - 1");
  }

  private static Map<SqlColumn, SqlDocument.ColumnType> describe(
      JsonSql json, SharedSessionContractImplementor session, List<SqlColumn> columns) {
    Map<SqlColumn, SqlDocument.ColumnType> types = new HashMap<>();
    KeyColumns all = new KeyColumns(columns);
    Jdbc.describe(
        session,
        "select " + all.list("t") + " from " + all.table() + " t where 1 = 0",
        result -> {
          for (int i = 1; i <= columns.size(); i++) {
            types.put(
                columns.get(i - 1),
                new SqlDocument.ColumnType(
                    json.kindOf(result, i), result.getPrecision(i) > 0 && result.getScale(i) <= 6));
          }
        });
    return types;
  }
}
