package dev.smartid.hibernate.randomized;

import static dev.smartid.testing.DatabaseTest.causeOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.smartid.HistoryUnavailableException;
import dev.smartid.SmartId;
import dev.smartid.UnknownIdException;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.TrashEntry;
import dev.smartid.hibernate.randomized.Entities.Item;
import dev.smartid.hibernate.randomized.Entities.Keyed;
import dev.smartid.hibernate.randomized.Entities.Person;
import dev.smartid.hibernate.randomized.Entities.Project;
import dev.smartid.hibernate.randomized.Entities.Task;
import jakarta.persistence.EntityManager;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.Hibernate;

/** Compares the model with what one entity manager sees. */
final class Comparison {
  private static final Pattern LOCK_NUMBER = Pattern.compile("\"lockNumber\":(\\d+),");

  private static final Pattern ID = Pattern.compile("[a-z]+@\\d+");

  private final Model model;
  private final EntityManager em;
  private final SmartSession smart;

  Comparison(Model model, EntityManager em) {
    this.model = model;
    this.em = em;
    this.smart = SmartSession.of(em);
  }

  /** Whether the entity's last version has a higher lock number than the model's last one had. */
  boolean lockNumberChanged(SmartId id) {
    List<EntityVersion> versions = smart.history().versions(id);
    return lockNumber(versions.get(versions.size() - 1))
        > lockNumber(versions.get(model.versions(id).size() - 1));
  }

  /** Every table, read by native SQL. */
  void rows() {
    Map<Object, Object> marks = new HashMap<>();
    for (String type : Entities.TYPES) {
      String name = Entities.nameOf(type);
      table(
          type,
          "id, score, views from " + name,
          row -> Stream.of(line(row.id, row.score, row.views)));
      for (Object[] stored : select("id, smartid_trashed from " + name)) {
        Row row = model.row(SmartId.parse(stored[0].toString()));
        long mark = ((Number) stored[1]).longValue();
        assertThat(mark == 0).as("%s is unmarked", row.id).isEqualTo(row.isLive());
        assertThat(marks.computeIfAbsent(row.deletion, first -> mark))
            .as("mark of %s", row.id)
            .isEqualTo(mark);
      }
    }
    assertThat(marks.values()).as("marks of different deletes").doesNotHaveDuplicates();
    table("person", "id, login from Person", row -> Stream.of(line(row.id, row.login)));
    table("task", "id, project_id from Task", row -> Stream.of(line(row.id, row.holder)));
    table(
        "project",
        "id, owner_id, city, street from Project",
        row ->
            Stream.of(
                row.site == null
                    ? line(row.id, row.owner, null, null)
                    : line(row.id, row.owner, row.site.city(), row.site.street())));
    table(
        "project",
        "Project_id, keywords from Project_keywords",
        row -> row.keywords.stream().map(keyword -> line(row.id, keyword)));
    table(
        "project",
        "Project_id, labels_id from Project_Label",
        row -> row.labels.stream().map(label -> line(row.id, label)));
    table(
        "project",
        // A member that has gone for good leaves a gap in the stored positions.
        "Project_id, row_number() over (partition by Project_id order by place) - 1, stages_id from Project_Stage",
        row ->
            IntStream.range(0, row.stages.size())
                .mapToObj(i -> line(row.id, i, row.stages.get(i))));
  }

  /**
   * Finds, queries, collections and references.
   *
   * @param fresh whether the entity manager is new. Otherwise a collection that it has loaded may
   *     keep a removed member, as in plain JPA.
   */
  void visibility(boolean fresh) {
    for (Row row : model.rows(row -> true)) {
      Item found = (Item) Hibernate.unproxy(em.find(Entities.classOf(row.id), row.id));
      assertThat(found != null).as("%s is found", row.id).isEqualTo(row.isLive());
      if (found != null) {
        entity(row, found, fresh);
      }
    }
    for (String type : Entities.TYPES) {
      query(
          type,
          "select e.id, e.score from %s e".formatted(Entities.nameOf(type)),
          row -> Stream.of(line(row.id, row.score)));
    }
    query(
        "project",
        "select p.id, l.id from Project p join p.labels l",
        row -> model.liveAmong(row.labels).stream().map(label -> line(row.id, label)));
    query(
        "project",
        "select p.id, size(p.tasks), size(p.stages) from Project p",
        row ->
            Stream.of(
                line(row.id, model.liveTasksOf(row).size(), model.liveAmong(row.stages).size())));
    query(
        "project",
        "select p.id, p.owner.score from Project p",
        row -> Stream.ofNullable(row.owner).map(owner -> line(row.id, model.row(owner).score)));
    query(
        "project",
        "select p.id, o.id from Project p join Person o on o.id = p.owner.id",
        row ->
            Stream.ofNullable(row.owner)
                .filter(owner -> model.row(owner).isLive())
                .map(owner -> line(row.id, owner)));
  }

  /** Each type's trash, with the root of each delete. */
  void trash() {
    for (String type : Entities.TYPES) {
      List<? extends TrashEntry<?>> entries = smart.trash().list(Entities.BY_TYPE.get(type));
      assertThat(entries.stream().map(entry -> line(entry.id(), entry.root())))
          .as("trash of %s", type)
          .containsExactlyInAnyOrderElementsOf(
              model.rows(row -> row.is(type) && !row.isLive()).stream()
                  .map(row -> line(row.id, row.deletion.root()))
                  .toList());
    }
  }

  /** Every version's number, status and state, and which versions share a change and a time. */
  void history() {
    Map<Integer, String> changes = new HashMap<>();
    int total = 0;
    for (Row row : model.rows(row -> true)) {
      List<Model.Version> expected = model.versions(row.id);
      List<EntityVersion> actual = smart.history().versions(row.id);
      assertThat(
              actual.stream()
                  .map(
                      it ->
                          line(
                              it.number(),
                              it.status(),
                              LOCK_NUMBER.matcher(it.json()).replaceFirst(""))))
          .as("versions of %s", row.id)
          .containsExactlyElementsOf(
              expected.stream().map(it -> describe(it.number(), it.state())).toList());
      assertThat(actual.stream().map(Comparison::lockNumber))
          .as("lock numbers of %s", row.id)
          .isSorted();
      for (int i = 0; i < actual.size(); i++) {
        String change = line(actual.get(i).change(), actual.get(i).at());
        assertThat(changes.computeIfAbsent(expected.get(i).transaction(), first -> change))
            .as("change of %s #%d", row.id, expected.get(i).number())
            .isEqualTo(change);
      }
      total += expected.size();
    }
    assertThat(changes.values()).as("changes of different transactions").doesNotHaveDuplicates();
    assertThat(select("entity_id, version_number from smartid_history")).hasSize(total);
  }

  /** The live versions of each project lead to the entities of their own time. */
  void oldCopies() {
    for (Row row : model.rows(row -> row.is("project"))) {
      model.versions(row.id).stream()
          .filter(version -> version.state().isLive())
          .forEach(this::oldCopy);
    }
  }

  /**
   * Every reference of a row leads to a row, and every reference of a version to a row or an erased
   * entity.
   */
  void nothingDangles(Set<SmartId> erased) {
    Set<String> rows = new HashSet<>();
    Entities.TYPES.forEach(
        type ->
            select("id, score from " + Entities.nameOf(type))
                .forEach(row -> rows.add(row[0].toString())));
    for (Object[] version : select("entity_id, state from smartid_history")) {
      assertThat(rows).contains(version[0].toString());
      assertThat(ID.matcher(version[1].toString()).results().map(MatchResult::group))
          .as("references of %s", version[0])
          .allMatch(id -> rows.contains(id) || erased.contains(SmartId.parse(id)));
    }
    assertThat(rows)
        .filteredOn(id -> id.startsWith("note@"))
        .allMatch(id -> rows.contains(id.substring("note@".length())));
  }

  private void oldCopy(Model.Version version) {
    int number = version.number();
    Row row = version.state();
    Project copy = smart.history().at(Project.class, row.id, number).orElseThrow();
    Function<Stream<SmartId>, Stream<Row>> then =
        ids -> ids.flatMap(id -> model.asOf(id, version.transaction()).stream());
    Function<Stream<SmartId>, List<String>> liveThen =
        ids -> then.apply(ids).filter(Row::isLive).map(it -> line(it.id, it.score)).toList();
    List<SmartId> tasks =
        model.rows(task -> task.is("task") && task.holder.equals(row.id)).stream()
            .map(task -> task.id)
            .toList();
    String name = row.id + " #" + number;
    assertThat(scores(copy.stages.stream()))
        .as("stages of %s", name)
        .isEqualTo(liveThen.apply(row.stages.stream()));
    Predicate<SmartId> pruned = id -> model.isPruned(id, version.transaction());
    BiConsumer<Collection<? extends Keyed>, Collection<SmartId>> compare =
        (members, ids) -> {
          if (ids.stream().anyMatch(pruned)) {
            causeOf(HistoryUnavailableException.class, () -> scores(members.stream()));
          } else {
            assertThat(scores(members.stream()))
                .as("members of %s", name)
                .containsExactlyInAnyOrderElementsOf(liveThen.apply(ids.stream()));
          }
        };
    compare.accept(copy.labels, row.labels);
    // Any task whose state of that time is pruned may have been the project's.
    if (model.rows(task -> task.is("task")).stream().anyMatch(task -> pruned.test(task.id))) {
      causeOf(HistoryUnavailableException.class, () -> scores(copy.tasks.stream()));
    } else {
      compare.accept(copy.tasks, tasks);
    }
    if (row.owner != null && pruned.test(row.owner)) {
      causeOf(HistoryUnavailableException.class, () -> Hibernate.unproxy(copy.owner));
      return;
    }
    if (row.owner != null && model.row(row.owner) == null) {
      causeOf(UnknownIdException.class, () -> Hibernate.unproxy(copy.owner));
      return;
    }
    assertThat(scores(Stream.ofNullable(copy.owner)))
        .as("owner of %s", name)
        .isEqualTo(
            then.apply(Stream.ofNullable(row.owner)).map(it -> line(it.id, it.score)).toList());
  }

  private static List<String> scores(Stream<? extends Keyed> entities) {
    return entities
        .map(entity -> (Keyed) Hibernate.unproxy(entity))
        .map(it -> line(it.id, it.score))
        .toList();
  }

  private void entity(Row row, Item found, boolean fresh) {
    assertThat(line(found.score, found.views))
        .as("score and views of %s", row.id)
        .isEqualTo(line(row.score, row.views));
    if (found instanceof Person person) {
      assertThat(person.login).as("login of %s", row.id).isEqualTo(row.login);
    } else if (found instanceof Task task) {
      assertThat(smart.idOf(task.project)).as("project of %s", row.id).isEqualTo(row.holder);
    } else if (found instanceof Project project) {
      Person owner = (Person) Hibernate.unproxy(project.owner);
      assertThat(owner == null ? null : line(owner.id, owner.login))
          .as("owner of %s", row.id)
          .isEqualTo(row.owner == null ? null : line(row.owner, model.row(row.owner).login));
      assertThat(project.site).as("site of %s", row.id).isEqualTo(row.site);
      assertThat(project.keywords)
          .as("keywords of %s", row.id)
          .containsExactlyInAnyOrderElementsOf(row.keywords);
      assertThat(members(project.labels, fresh))
          .as("labels of %s", row.id)
          .containsExactlyInAnyOrderElementsOf(model.liveAmong(row.labels));
      assertThat(members(project.tasks, fresh))
          .as("tasks of %s", row.id)
          .containsExactlyInAnyOrderElementsOf(model.liveTasksOf(row));
      assertThat(members(project.stages, fresh))
          .as("stages of %s", row.id)
          .isEqualTo(model.liveAmong(row.stages));
    }
  }

  private List<SmartId> members(Collection<?> collection, boolean fresh) {
    List<SmartId> ids = collection.stream().map(smart::idOf).toList();
    return fresh ? ids : model.liveAmong(ids);
  }

  private void table(String type, String sql, Function<Row, Stream<String>> lines) {
    same(sql, select(sql), model.rows(row -> row.is(type)).stream().flatMap(lines));
  }

  private void query(String type, String hql, Function<Row, Stream<String>> lines) {
    same(
        hql,
        em.createQuery(hql, Object[].class).getResultList(),
        model.live(type).stream().flatMap(lines));
  }

  private static void same(String source, List<Object[]> actual, Stream<String> expected) {
    assertThat(actual.stream().map(Comparison::line))
        .as(source)
        .containsExactlyInAnyOrderElementsOf(expected.toList());
  }

  private List<Object[]> select(String sql) {
    List<Object[]> rows = new ArrayList<>();
    for (Object row : em.createNativeQuery("select " + sql).getResultList()) {
      rows.add((Object[]) row);
    }
    return rows;
  }

  private static String describe(int number, Row state) {
    return line(number, state.isLive() ? "LIVE" : "TRASHED", state.json());
  }

  private static int lockNumber(EntityVersion version) {
    Matcher matcher = LOCK_NUMBER.matcher(version.json());
    return matcher.find() ? Integer.parseInt(matcher.group(1)) : 0;
  }

  private static String line(Object... values) {
    return Arrays.stream(values).map(String::valueOf).collect(Collectors.joining(" "));
  }
}
