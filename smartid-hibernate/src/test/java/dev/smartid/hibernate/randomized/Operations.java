package dev.smartid.hibernate.randomized;

import static dev.smartid.testing.DatabaseTest.causeOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.smartid.RestoreConflictException;
import dev.smartid.SmartId;
import dev.smartid.TrashedException;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.randomized.Entities.Item;
import dev.smartid.hibernate.randomized.Entities.Keyed;
import dev.smartid.hibernate.randomized.Entities.Label;
import dev.smartid.hibernate.randomized.Entities.Note;
import dev.smartid.hibernate.randomized.Entities.Person;
import dev.smartid.hibernate.randomized.Entities.Project;
import dev.smartid.hibernate.randomized.Entities.Site;
import dev.smartid.hibernate.randomized.Entities.Stage;
import dev.smartid.hibernate.randomized.Entities.Task;
import dev.smartid.testing.Unit;
import jakarta.persistence.EntityManager;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.hibernate.Hibernate;
import org.hibernate.exception.ConstraintViolationException;

/**
 * The random steps of one seed. Each is taken both in an entity manager and in the model, and the
 * two are compared whenever a transaction ends.
 */
final class Operations implements AutoCloseable {
  private static final int SCORES = 4;
  private static final List<String> LOGINS = Arrays.asList("ann", "bob", null);
  private static final List<String> KEYWORDS = List.of("red", "green", "blue");
  private static final List<Site> SITES =
      Arrays.asList(new Site("Cork", "Quay"), new Site("Oslo", null), null);

  private final Unit unit;
  private final Random random;
  private final Model model;
  private final Retention retention;
  private final List<Runnable> choices = new ArrayList<>();
  private final List<String> steps = new ArrayList<>();

  /**
   * The entities that are new, or whose links have changed, since the last flush. What a delete of
   * one takes depends on the order of Hibernate's work, so the steps flush before it.
   */
  private final Set<SmartId> unsettled = new HashSet<>();

  private EntityManager em;
  private int keys;

  Operations(Unit unit, Retention retention, Model model, long seed) {
    this.unit = unit;
    this.retention = retention;
    this.model = model;
    this.random = new Random(new Random(seed).nextLong()); // near seeds start alike otherwise
    offer(3, this::persistProject);
    offer(3, this::persistPerson);
    offer(2, this::persistLabel);
    offer(3, () -> withLive("project", this::addTask));
    offer(4, () -> withLive("project", this::addStage));
    offer(3, () -> with(row -> row.is("project") || row.is("task"), this::attachNote));
    offer(4, () -> with(Row::isLive, this::changeScore));
    offer(2, () -> with(Row::isLive, this::changeViews));
    offer(2, () -> withLive("person", this::changeLogin));
    offer(2, () -> withLive("project", this::changeSite));
    offer(4, () -> withLive("project", this::changeOwner));
    offer(2, () -> withLive("project", this::changeKeywords));
    offer(4, () -> withLive("project", this::changeLabels));
    offer(2, () -> withLive("project", this::reorderStages));
    offer(3, () -> with(row -> row.isLive() && (row.is("task") || row.is("stage")), this::orphan));
    offer(7, () -> with(Row::isLive, this::remove));
    offer(2, () -> withLive("person", this::remove));
    offer(2, this::bulkUpdate);
    offer(2, () -> with(row -> true, this::bulkDelete));
    offer(1, () -> with(row -> row.is("note"), note -> bulkDelete(model.row(note.holder))));
    offer(9, () -> with(row -> !row.isLive(), this::restore));
    offer(2, () -> with(row -> row.is("person") && !row.isLive(), this::restore));
    offer(1, () -> with(Row::isLive, this::restore));
    offer(5, () -> with(row -> row.isLive() && model.versions(row.id).size() > 1, this::revert));
    offer(1, () -> with(row -> !row.isLive(), this::writeTrashed));
    offer(1, () -> with(row -> row.is("person") && !row.isLive(), this::referToTrashed));
    offer(3, this::flush);
    offer(2, this::clear);
    offer(2, this::look);
    offer(10, this::commit);
    offer(1, this::rollback);
    offer(2, () -> maintain("prune", retention::prune));
    offer(2, () -> with(row -> !row.isLive(), row -> maintain("purge", retention::purge)));
    offer(
        2,
        () ->
            with(
                row -> !row.isLive(),
                row -> maintain("a day passes, prune and purge", retention::nightly)));
    offer(2, () -> with(row -> true, this::erase));
    offer(1, () -> with(row -> !row.isLive(), this::erase));
    em = unit.factory().createEntityManager();
    em.getTransaction().begin();
  }

  /** Takes that many steps, commits, and reads the past. */
  void run(int count) {
    while (steps.size() < count) {
      pick(choices).run();
    }
    commit();
    log("read the old copies");
    unit.run(reader -> new Comparison(model, reader).oldCopies());
  }

  List<String> steps() {
    return steps;
  }

  @Override
  public void close() {
    if (em.getTransaction().isActive()) {
      em.getTransaction().rollback();
    }
    em.close();
  }

  private void persistProject() {
    Project project = new Project();
    Row row = create(project, "project", null);
    log("persist " + row.id);
    for (int i = random.nextInt(3); i > 0; i--) {
      addTask(row, project);
    }
    for (int i = random.nextInt(4); i > 0; i--) {
      addStage(row, project);
    }
    em.persist(project);
  }

  private void persistPerson() {
    Person person = new Person();
    Row row = create(person, "person", null);
    person.login = pick(LOGINS);
    log("persist " + row.id + " as " + person.login);
    takeLogin(row, person.login, () -> em.persist(person));
  }

  private void persistLabel() {
    Label label = new Label();
    log("persist " + create(label, "label", null).id);
    em.persist(label);
  }

  private void addTask(Row row) {
    em.persist(addTask(row, project(row)));
  }

  private Task addTask(Row row, Project project) {
    Task task = new Task();
    log("add " + create(task, "task", row.id).id + " to " + row.id);
    task.project = project;
    project.tasks.add(task);
    return task;
  }

  private void addStage(Row row) {
    em.persist(addStage(row, project(row)));
  }

  private Stage addStage(Row row, Project project) {
    Stage stage = new Stage();
    create(stage, "stage", row.id);
    boolean first = random.nextBoolean();
    log("add " + stage.id + (first ? " first to " : " last to ") + row.id);
    editStages(row, project, stages -> stages.add(first ? 0 : stages.size(), stage));
    return stage;
  }

  private void attachNote(Row parent) {
    SmartId id = parent.id.child("note");
    if (model.row(id) != null && model.row(id).isLive()) {
      return;
    }
    settle(List.of(parent));
    Note note = new Note();
    note.score = random.nextInt(SCORES);
    log("attach " + id + " with score " + note.score);
    if (parent.isLive()) {
      smart().attach(parent.id, note);
      model.create(id, parent.id).score = note.score;
      flush(); // a replacement has flushed, and a first attachment need not have
    } else {
      refusedAsTrashed(List.of(parent), () -> smart().attach(parent.id, note));
    }
  }

  private void changeScore(Row row) {
    row.score = random.nextInt(SCORES);
    log("set score of " + row.id + " to " + row.score);
    entity(row).score = row.score;
    model.mayRaiseLock(row);
  }

  private void changeViews(Row row) {
    log("set views of " + row.id + " to " + ++row.views);
    entity(row).views = row.views;
  }

  private void changeLogin(Row row) {
    String login = pick(LOGINS);
    log("set login of " + row.id + " to " + login);
    takeLogin(row, login, () -> ((Person) entity(row)).login = login);
  }

  private void changeSite(Row row) {
    row.site = pick(SITES);
    log("set site of " + row.id + " to " + row.site);
    project(row).site = row.site;
    model.mayRaiseLock(row);
  }

  private void changeOwner(Row row) {
    List<Row> people = model.live("person");
    row.owner = people.isEmpty() || random.nextInt(5) == 0 ? null : pick(people).id;
    log("set owner of " + row.id + " to " + row.owner);
    project(row).owner = row.owner == null ? null : em.getReference(Person.class, row.owner);
    model.mayRaiseLock(row);
  }

  private void changeKeywords(Row row) {
    List<String> keywords = someOf(KEYWORDS);
    boolean anew = random.nextBoolean();
    log("set keywords of " + row.id + " to " + keywords + (anew ? " in a new set" : ""));
    project(row).keywords = refill(project(row).keywords, keywords, anew);
    row.keywords.clear();
    row.keywords.addAll(keywords);
    relinked(row);
  }

  private void referToTrashed(Row person) {
    withLive(
        "project",
        row -> {
          if (!person.id.equals(row.owner)) {
            flush();
            log("set owner of " + row.id + " to the trashed " + person.id);
            Person reference = em.getReference(Person.class, person.id);
            refusedAsTrashed(List.of(person), () -> project(row).owner = reference);
          }
        });
  }

  private void changeLabels(Row row) {
    settle(row.labels.stream().map(model::row).filter(label -> !label.isLive()).toList());
    List<SmartId> ids = someOf(model.live("label")).stream().map(label -> label.id).toList();
    boolean anew = random.nextBoolean();
    log("set labels of " + row.id + " to " + ids + (anew ? " in a new set" : ""));
    List<Label> labels = ids.stream().map(id -> em.find(Label.class, id)).toList();
    project(row).labels = refill(project(row).labels, labels, anew);
    unsettled.addAll(row.labels);
    unsettled.addAll(ids);
    model.setLabels(row, ids);
    relinked(row);
  }

  private void reorderStages(Row row) {
    log("reverse stages of " + row.id);
    editStages(row, project(row), Collections::reverse);
  }

  /** A removed stage that the loaded list still holds moves with the others. */
  private void editStages(Row row, Project project, Consumer<List<Stage>> edit) {
    assertThat(model.liveAmong(stagesOf(project)))
        .as("stages of %s", row.id)
        .isEqualTo(model.liveAmong(row.stages));
    edit.accept(project.stages);
    model.setStages(row, stagesOf(project));
    relinked(row);
  }

  private static List<SmartId> stagesOf(Project project) {
    return project.stages.stream().map(stage -> ((Stage) Hibernate.unproxy(stage)).id).toList();
  }

  private void orphan(Row row) {
    Row holder = row.holder == null ? null : model.row(row.holder);
    if (holder == null || !holder.isLive()) {
      return;
    }
    settle(model.takenWith(row));
    log("take " + row.id + " out of " + holder.id);
    List<?> members = row.is("task") ? project(holder).tasks : project(holder).stages;
    assertThat(members.removeIf(member -> smart().idOf(member).equals(row.id))).isTrue();
    model.takenWith(row).forEach(taken -> unsettled.add(taken.id));
    model.trash(row);
    relinked(holder);
  }

  private void remove(Row row) {
    settle(model.takenWith(row));
    boolean lazily = random.nextBoolean();
    log("remove " + row.id + (lazily ? " by reference" : ""));
    em.remove(lazily ? em.getReference(Entities.classOf(row.id), row.id) : entity(row));
    model.trash(row);
    if (row.is("label")) {
      unsettled.add(row.id);
    }
  }

  private void bulkUpdate() {
    String type = pick(Entities.TYPES);
    int limit = random.nextInt(SCORES);
    int value = random.nextInt(SCORES);
    boolean versioned = random.nextInt(4) > 0;
    String hql =
        "update %s%s set %s = %d where score <= %d"
            .formatted(
                type.equals("project") ? "versioned " : "",
                Entities.nameOf(type),
                versioned ? "score" : "views",
                value,
                limit);
    for (Row row : execute(hql, type, row -> row.score <= limit)) {
      if (versioned) {
        row.score = value;
        model.mayRaiseLock(row);
      } else {
        row.views = value;
      }
    }
    flush();
    clear(); // as in plain JPA, the loaded entities are stale
  }

  private void bulkDelete(Row example) {
    String type = example.id.type();
    int score = example.score;
    String hql = "delete from %s where score = %d".formatted(Entities.nameOf(type), score);
    flush();
    execute(hql, type, row -> row.score == score).forEach(model::trashInBulk);
    model.flush();
    if (random.nextBoolean()) {
      clear();
    }
  }

  /** Runs a bulk statement, and returns the rows that it must have matched. */
  private List<Row> execute(String hql, String type, Predicate<Row> condition) {
    log(hql);
    List<Row> matched = model.live(type).stream().filter(condition).toList();
    assertThat(em.createQuery(hql).executeUpdate()).as("row count").isEqualTo(matched.size());
    return matched;
  }

  private void restore(Row row) {
    log("restore " + row.id);
    List<SmartId> blockers = model.blockersOf(row);
    if (blockers.isEmpty()) {
      assertThat(Hibernate.unproxy(smart().trash().restore(row.id))).isSameAs(entity(row));
      model.restore(row);
    } else {
      RestoreConflictException conflict =
          causeOf(RestoreConflictException.class, () -> smart().trash().restore(row.id));
      assertThat(conflict.blocker()).as("blocker").isIn(blockers);
    }
    flushed();
  }

  private void revert(Row row) {
    Model.Version version = pick(model.versions(row.id));
    int number = version.number();
    Row old = version.state();
    log("revert " + row.id + " to version " + number);
    flushed();
    Runnable revert = () -> smart().history().revert(Entities.classOf(row.id), row.id, number);
    List<Row> keepers =
        Objects.equals(old.login, row.login) ? List.of() : model.keepersOf(old.login, row.id);
    if (old.owner != null && model.row(old.owner) == null) {
      assertThatThrownBy(() -> smart().history().revert(Project.class, row.id, number))
          .hasMessageContaining("'owner'");
    } else if (old.owner != null
        && !old.owner.equals(row.owner)
        && !model.row(old.owner).isLive()) {
      assertThat(causeOf(TrashedException.class, revert).id()).isEqualTo(old.owner);
    } else if (!keepers.isEmpty()) {
      assertThat(causeOf(RestoreConflictException.class, revert).blocker())
          .isIn(keepers.stream().map(keeper -> keeper.id).toList());
    } else {
      revert.run();
      row.login = old.login;
      model.revert(row, old);
      flushed();
    }
  }

  /** Tries one of the ways that must not change a trashed entity, or bring it back. */
  private void writeTrashed(Row row) {
    flush();
    int way = random.nextInt(3);
    if (way == 0 && !model.versions(row.id).isEmpty()) {
      log("revert trashed " + row.id);
      refusedAsTrashed(
          List.of(row), () -> smart().history().revert(Entities.classOf(row.id), row.id, 1));
    } else if (way == 1 && (row.is("label") || row.is("person"))) {
      Keyed again = row.is("label") ? new Label() : new Person();
      again.id = row.id;
      boolean merge = random.nextBoolean();
      log((merge ? "merge" : "persist") + " trashed " + row.id);
      refusedAsTrashed(List.of(row), merge ? () -> em.merge(again) : () -> em.persist(again));
    } else {
      clear(); // as in plain JPA, changes to the removed instance itself are ignored
      log("change trashed " + row.id);
      Item trashed = (Item) Hibernate.unproxy(em.getReference(Entities.classOf(row.id), row.id));
      refusedAsTrashed(List.of(row), () -> trashed.score = SCORES);
    }
  }

  /**
   * Runs and flushes a write that gives a row a login, and returns whether it was allowed. It
   * cannot wait for a later flush, as Hibernate does not order its statements by unique values.
   */
  private boolean takeLogin(Row row, String login, Runnable write) {
    List<Row> keepers =
        Objects.equals(login, row.login) ? List.of() : model.keepersOf(login, row.id);
    if (keepers.isEmpty()) {
      write.run();
      row.login = login;
      flush();
    } else if (keepers.stream().anyMatch(Row::isLive)) {
      refused(ConstraintViolationException.class, write);
    } else {
      refusedAsTrashed(keepers, write);
    }
    return keepers.isEmpty();
  }

  private void refusedAsTrashed(List<Row> causes, Runnable write) {
    assertThat(refused(TrashedException.class, write).id())
        .isIn(causes.stream().map(row -> row.id).toList());
  }

  /** Expects the write or its flush to fail, and rolls back. */
  private <X extends Throwable> X refused(Class<X> expected, Runnable write) {
    X refusal =
        causeOf(
            expected,
            () -> {
              write.run();
              em.flush();
            });
    rollback();
    return refusal;
  }

  private void flush() {
    log("flush");
    em.flush();
    flushed();
  }

  private void flushed() {
    model.flush();
    unsettled.clear();
  }

  private void settle(List<Row> rows) {
    if (rows.stream().anyMatch(row -> unsettled.contains(row.id))) {
      flush();
    }
  }

  private void clear() {
    log("clear");
    em.clear();
    model.clear();
    unsettled.clear();
  }

  /** Compares inside the transaction, which also fills the persistence context. */
  private void look() {
    flush();
    log("look at everything");
    Comparison comparison = new Comparison(model, em);
    comparison.rows();
    comparison.visibility(false);
  }

  private void commit() {
    boolean keep = random.nextInt(3) == 0;
    log(keep ? "commit, and keep the entity manager" : "commit");
    em.getTransaction().commit();
    unit.run(reader -> model.commit(new Comparison(model, reader)::lockNumberChanged));
    compareAndBegin(keep);
  }

  private void erase(Row row) {
    maintain("erase " + row.id, () -> retention.erase(row.id));
  }

  /** Maintenance works past every entity manager, so the steps go on in a new one. */
  private void maintain(String name, Runnable operation) {
    commit();
    em.getTransaction().rollback();
    if (random.nextBoolean()) {
      log("a day passes");
      retention.nextDay();
    }
    log(name);
    operation.run();
    unit.run(reader -> new Comparison(model, reader).nothingDangles(retention.erased()));
    compareAndBegin(false);
  }

  private void rollback() {
    log("rollback");
    em.getTransaction().rollback();
    model.rollback();
    compareAndBegin(false);
  }

  private void compareAndBegin(boolean keep) {
    unit.run(
        reader -> {
          Comparison comparison = new Comparison(model, reader);
          comparison.rows();
          comparison.history();
          comparison.visibility(true);
          comparison.trash();
        });
    unsettled.clear();
    if (!keep) {
      em.close();
      em = unit.factory().createEntityManager();
    }
    em.getTransaction().begin();
  }

  private Row create(Keyed entity, String type, SmartId holder) {
    entity.id =
        SmartId.of(type, 100 + keys++); // equally long, so that ids and their JSON sort alike
    entity.score = random.nextInt(SCORES);
    Row row = model.create(entity.id, holder);
    row.score = entity.score;
    unsettled.add(row.id);
    return row;
  }

  private void relinked(Row project) {
    unsettled.add(project.id);
    unsettled.addAll(project.stages);
    model.mayRaiseLock(project);
  }

  private static <T> Set<T> refill(Set<T> set, List<T> elements, boolean anew) {
    if (anew) {
      return new HashSet<>(elements);
    }
    set.retainAll(elements);
    set.addAll(elements);
    return set;
  }

  private Item entity(Row row) {
    Item found = em.find(Entities.classOf(row.id), row.id);
    assertThat(found).as("live %s", row.id).isNotNull();
    return (Item) Hibernate.unproxy(found);
  }

  private Project project(Row row) {
    return (Project) entity(row);
  }

  private SmartSession smart() {
    return SmartSession.of(em);
  }

  private void withLive(String type, Consumer<Row> step) {
    with(row -> row.isLive() && row.is(type), step);
  }

  private void with(Predicate<Row> filter, Consumer<Row> step) {
    List<Row> rows = model.rows(filter);
    if (!rows.isEmpty()) {
      step.accept(pick(rows));
    }
  }

  private <T> T pick(List<T> values) {
    return values.get(random.nextInt(values.size()));
  }

  private <T> List<T> someOf(List<T> values) {
    return values.stream().filter(value -> random.nextBoolean()).toList();
  }

  /** Each seed favours some steps, so that rare sequences of them come up too. */
  private void offer(int weight, Runnable step) {
    choices.addAll(Collections.nCopies(weight * (random.nextInt(4) == 0 ? 5 : 1), step));
  }

  private void log(String step) {
    steps.add(step);
  }
}
