package dev.smartid.hibernate.internal.history.write;

import static java.util.stream.Collectors.joining;

import dev.smartid.hibernate.internal.db.ColumnKind;
import dev.smartid.hibernate.internal.db.Database;
import dev.smartid.hibernate.internal.db.JsonSql;
import dev.smartid.hibernate.internal.db.SqlColumn;
import dev.smartid.hibernate.internal.db.SqlTemplate;
import dev.smartid.hibernate.internal.document.DocumentSchema;
import dev.smartid.hibernate.internal.document.FieldMapping;
import dev.smartid.hibernate.internal.history.HistoryServices;
import dev.smartid.hibernate.internal.model.HiddenColumns;
import dev.smartid.hibernate.internal.model.SmartType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/**
 * The {@code insert ... select} that makes versions of one type's rows inside the database. It
 * writes only those whose case is plain.
 */
public final class CopyStatement {

  /** What a {@link Form#returning} statement returns for each version. */
  static final List<String> RETURNED = List.of("entity_id", "version_number");

  private static final String MARK = "t." + HiddenColumns.MARK;

  private final JsonSql json;
  private final Database database;
  private final String history;
  private final SmartType type;
  private final ColumnKind key;
  private final String document;
  private final List<String> guards;
  private final Map<Form, SqlTemplate<Value>> templates = new ConcurrentHashMap<>();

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

  /**
   * One of the statement's texts. The database pays for each word, so each has only what it needs.
   *
   * @param single whether it names one row, by parameters
   * @param attributed whether there is an actor or a reason
   * @param returning whether it returns ids and numbers, and not only a count
   */
  record Form(Case kind, boolean single, boolean attributed, boolean returning) {}

  /** The parameters. The last four are those of a single row, or else of the table of rows. */
  enum Value {
    CHANGE,
    TIME,
    ACTOR,
    REASON,
    LOWEST_ID,
    HIGHEST_ID,
    ID,
    KEY,
    ROOT,
    PREVIOUS;

    @Override
    public String toString() {
      return SqlTemplate.slot(this);
    }
  }

  /** The expressions for a row. */
  private record Row(String id, String tenant, String number, String mark, String document) {}

  private CopyStatement(
      HistoryServices versions,
      JsonSql json,
      SmartType type,
      SqlDocument document,
      String expression) {
    this.json = json;
    this.database = versions.model().database();
    this.history = versions.tableName();
    this.type = type;
    this.key = document.plainKindOf(type.key().columns().get(0));
    this.document = expression;
    this.guards = document.guards();
  }

  /**
   * The statement for a type, if it is one class in one table, under a key of one column, owns no
   * collection, and has only values that SQL can spell.
   */
  public static Optional<CopyStatement> of(
      HistoryServices versions, SharedSessionContractImplementor session, SmartType type) {
    JsonSql json = JsonSql.of(versions.model().database(), session);
    DocumentSchema shape = versions.readerOf(type).shapeOf(type.persister());
    List<SqlColumn> naming =
        Stream.concat(type.key().columns().stream(), Stream.ofNullable(type.tenant())).toList();
    List<SqlColumn> columns = Stream.concat(naming.stream(), shape.columns()).distinct().toList();
    if (json == null
        || shape.name() != null
        || type.key().size() > 1
        || shape.parts().anyMatch(FieldMapping.Many.class::isInstance)
        || columns.stream()
            .anyMatch(
                column ->
                    !column.table().equals(type.key().table())
                        || column.name().contains(SqlColumn.ALIAS))) {
      return Optional.empty();
    }
    SqlDocument document = new SqlDocument(json, session, columns);
    SqlColumn tenant = type.tenant();
    if (naming.stream().map(document::plainKindOf).anyMatch(ColumnKind.OTHER::equals)
        || (tenant != null && tenant.mapping().getValueConverter() != null)) {
      return Optional.empty();
    }
    return Optional.ofNullable(document.of(shape))
        .map(expression -> new CopyStatement(versions, json, type, document, expression));
  }

  JsonSql json() {
    return json;
  }

  /** Whether there is a {@link Form#single}. The other databases read a single row back. */
  boolean hasSingleForm() {
    return database.looksUpLaterally();
  }

  /** The statement for some rows, which the transaction has locked. */
  SqlTemplate<Value> of(Form form) {
    SqlTemplate<Value> known = templates.get(form);
    return known != null ? known : templates.computeIfAbsent(form, this::build);
  }

  private SqlTemplate<Value> build(Form form) {
    String insert = database.looksUpLaterally() ? bySubqueries(form) : byJoins(form);
    if (form.returning) {
      insert += database.returning(RETURNED);
    }
    return new SqlTemplate<>(
        Value.class,
        form.kind == Case.CREATED && database.readsLagBehindWrites()
            ? unlessLeftOver(insert)
            : insert);
  }

  /** The subqueries leave the planner one way: from the given rows, by primary key. */
  private String bySubqueries(Form form) {
    boolean tenants = type.tenant() != null;
    Row row =
        new Row(
            form.single ? Value.ID.toString() : "w.id",
            tenants ? "r.tenant" : "''",
            numberOf(form),
            "r.mark",
            "r.document");
    String source =
        "(select %s as mark, %s as document%s from %s t where %s and %s offset 0) r"
            .formatted(
                MARK,
                document,
                tenants ? ", " + tenant() + " as tenant" : "",
                type.key().table(),
                byKey(form),
                String.join(" and ", rowConditions(form)));
    String last =
        " from " + history + " p where " + isOf(row) + " order by version_number desc limit 1)";
    return insert(form, row)
        + (form.single ? source : given(form.kind) + " cross join lateral " + source)
        + (form.kind.isFirst()
            ? ""
            : " cross join lateral (select version_number, trash_mark, changed_at, state"
                + last
                + " p")
        + " where "
        + json.isSpelledAsInJava(row.document)
        + switch (form.kind) {
          case FRESH -> "";
          case CREATED ->
              " and ("
                  + (form.single ? "" : isFreeRange() + " or ")
                  + "(select 1"
                  + last
                  + " is null)";
          case CHANGED, TRASHED -> " and " + follows(form, row);
        };
  }

  /**
   * The last version is the one that the row was compared with. The primary key objects if there is
   * a later one.
   */
  private String byJoins(Form form) {
    Row row = new Row("w.id", tenant(), numberOf(form), MARK, document);
    List<String> conditions = rowConditions(form);
    conditions.add(json.isSpelledAsInJava(document));
    // The id must spell the stored key.
    if (key == ColumnKind.TEXT && database.matchesTextLoosely() && !type.keyIsId()) {
      conditions.add("cast(" + type.key().list("t") + " as binary) = cast(w.k as binary)");
    }
    String joins = join(type.key().table() + " t", byKey(form));
    if (!form.kind.isFirst()) {
      joins += join(history + " p", isOf(row) + " and p.version_number = " + json.givenPrevious());
      conditions.add(follows(form, row));
    } else if (form.kind == Case.CREATED && !database.readsLagBehindWrites()) {
      joins += join(history + " p", isOf(row));
      conditions.add("p.version_number is null");
    }
    return insert(form, row)
        + given(form.kind)
        + joins
        + " where "
        + String.join(" and ", conditions);
  }

  /** An insert locks the gaps that it reads, and neighbours would deadlock. A select does not. */
  private String unlessLeftOver(String insert) {
    return "begin not atomic declare smartid_free boolean; select "
        + isFreeRange()
        + " into smartid_free;"
        + " if not smartid_free then select count(*) = 0 into smartid_free from "
        + given(Case.CREATED)
        + join(history + " p", "p.entity_id = w.id")
        + "; end if; if smartid_free then "
        + insert
        + "; end if; end";
  }

  /**
   * The condition that no version has an id in the range of the given ones. New ids mostly ascend,
   * and then this one look answers for all.
   */
  private String isFreeRange() {
    return "((select min(entity_id) from %s where entity_id >= %s) > %s) is not false"
        .formatted(history, Value.LOWEST_ID, Value.HIGHEST_ID);
  }

  /** The statement up to its {@code from}. */
  private String insert(Form form, Row row) {
    boolean trashed = form.kind == Case.TRASHED;
    Map<String, Object> columns = new LinkedHashMap<>();
    columns.put("entity_id", row.id);
    columns.put("tenant", row.tenant);
    columns.put("version_number", row.number);
    columns.put("entity_type", "'" + type.name() + "'");
    columns.put("change_id", Value.CHANGE);
    columns.put("changed_at", Value.TIME);
    columns.put("status", trashed ? "'trashed'" : "'live'");
    columns.put("kind", form.kind.isFirst() ? "'created'" : "'changed'");
    columns.put("state", row.document);
    if (trashed) {
      columns.put("trash_mark", row.mark);
      columns.put("trash_root", form.single ? Value.ROOT : "w.root");
    }
    if (form.attributed) {
      columns.put("actor", Value.ACTOR);
      columns.put("reason", Value.REASON);
    }
    return "insert into %s (%s) select %s from "
        .formatted(
            history,
            String.join(", ", columns.keySet()),
            columns.values().stream().map(Object::toString).collect(joining(", ")));
  }

  private List<String> rowConditions(Form form) {
    List<String> conditions = new ArrayList<>(guards);
    conditions.add(MARK + (form.kind == Case.TRASHED ? " <> 0" : " = 0"));
    if (form.kind.isFirst()) {
      conditions.add("t." + HiddenColumns.COUNTER + " <> 0"); // or the insert has failed
    }
    return conditions;
  }

  /** The condition that a row's version may follow the version {@code p}. */
  private static String follows(Form form, Row row) {
    return "p.trash_mark is null and p.changed_at <= "
        + Value.TIME
        + (form.kind == Case.CHANGED ? " and p.state <> " + row.document : "");
  }

  private static String numberOf(Form form) {
    return form.kind.isFirst() ? "1" : "p.version_number + 1";
  }

  private static String isOf(Row row) {
    return "p.entity_id = " + row.id + " and p.tenant = " + row.tenant;
  }

  private String join(String table, String condition) {
    return database.orderedJoin() + table + database.primaryKeyHint() + " on " + condition;
  }

  private String byKey(Form form) {
    return type.key().list("t")
        + " = "
        + (form.single ? Value.KEY : type.keyIsId() ? "w.id" : json.givenKey(key));
  }

  private String given(Case kind) {
    return json.given(
        type.keyIsId() ? null : key,
        kind == Case.TRASHED,
        !kind.isFirst(),
        Stream.of(Value.ID, Value.KEY, Value.ROOT, Value.PREVIOUS).map(Value::toString).toList());
  }

  private String tenant() {
    SqlColumn column = type.tenant();
    return column == null ? "''" : json.exactText(column.sql("t"));
  }
}
