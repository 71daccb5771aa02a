package dev.smartid.samples.quickstart;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import dev.smartid.hibernate.History;
import dev.smartid.hibernate.Paging;
import dev.smartid.hibernate.SmartSession;
import dev.smartid.hibernate.VersionQuery;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Persistence;
import java.io.PrintStream;
import java.time.Instant;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Takes one message from creation to the trash and back, and then undoes a faulty job. Each step is
 * a transaction.
 */
public final class Quickstart {
  private final PrintStream out;

  private record Ids(SmartId message, SmartId task) {}

  Quickstart(PrintStream out) {
    this.out = out;
  }

  /** Runs on the database that the system property {@code jdbc.url} names, or on H2 in memory. */
  public static void main(String[] args) {
    Logger.getLogger("").setLevel(Level.SEVERE);
    new Quickstart(System.out).run(System.getProperty("jdbc.url", "jdbc:h2:mem:quickstart"));
  }

  void run(String url) {
    try (EntityManagerFactory factory =
        Persistence.createEntityManagerFactory(
            "quickstart", Map.of("jakarta.persistence.jdbc.url", url))) {
      Ids ids = factory.callInTransaction(this::create);
      factory.runInTransaction(em -> edit(em, ids.message()));
      factory.runInTransaction(em -> printReports(em, ids.message()));
      factory.runInTransaction(em -> delete(em, ids.message()));
      factory.runInTransaction(em -> look(em, ids));
      factory.runInTransaction(em -> printHistory(em, ids.message()));
      factory.runInTransaction(em -> restore(em, ids.message()));
      factory.runInTransaction(em -> look(em, ids));
      factory.runInTransaction(em -> cancelByMistake(em, ids.message()));
      factory.runInTransaction(em -> reassign(em, ids.task()));
      factory.runInTransaction(em -> printTask(em, ids.task()));
      factory.runInTransaction(this::undoTheJob);
      factory.runInTransaction(em -> printTask(em, ids.task()));
    }
  }

  private Ids create(EntityManager em) {
    SmartSession smart = SmartSession.of(em);
    smart.actor("ann");
    Message message = new Message("Lunch?");
    em.persist(message);
    Email email = smart.attach(message, new Email("bob@example.com"));
    Task task = new Task(message);
    em.persist(task);

    out.println("Ann creates a message, its e-mail, and a task that refers to the message");
    out.println("  " + message.getId());
    out.println("  " + email.getId());
    out.println("  " + task.getId());
    return new Ids(message.getId(), task.getId());
  }

  private void edit(EntityManager em, SmartId id) {
    out.println("Ann edits the subject");
    SmartSession.of(em).actor("ann");
    em.find(Message.class, id).setSubject("Lunch at noon?");
  }

  private void printReports(EntityManager em, SmartId id) {
    History history = SmartSession.of(em).history();
    Instant beforeTheEdit = history.versions(id).get(0).at();
    out.println("  a report today:     " + report(em, id));
    try (EntityManager past = history.open(beforeTheEdit)) {
      out.println("  as of before that:  " + report(past, id));
    }
  }

  private static String report(EntityManager em, SmartId id) {
    Object[] row =
        em.createQuery(
                "select m.subject, count(t) from Task t join t.message m where m.id = :id group by m.subject",
                Object[].class)
            .setParameter("id", id)
            .getSingleResult();
    return "%s has %s task".formatted(row);
  }

  private void delete(EntityManager em, SmartId id) {
    out.println("Bob deletes the message");
    SmartSession.of(em).actor("bob");
    em.remove(em.find(Message.class, id));
  }

  private void look(EntityManager em, Ids ids) {
    SmartSession smart = SmartSession.of(em);
    String subject =
        smart.find(Message.class, ids.message()).map(Message::getSubject).orElse("not found");
    String recipient =
        smart.child(ids.message(), Email.class).map(Email::getRecipient).orElse("not found");
    Task task = em.find(Task.class, ids.task());

    out.println("  message:            " + subject);
    out.println("  its e-mail:         " + recipient);
    out.println("  the task refers to: " + task.getMessage().getSubject());
  }

  private void printHistory(EntityManager em, SmartId id) {
    out.println("The message's history");
    for (EntityVersion version : SmartSession.of(em).history().versions(id)) {
      out.printf(
          "  %s  %-7s  %s  %s%n",
          version.number(), version.status(), version.actor(), version.json());
    }
  }

  private void restore(EntityManager em, SmartId id) {
    out.println("Ann restores the message");
    SmartSession smart = SmartSession.of(em);
    smart.actor("ann");
    smart.trash().restore(id);
  }

  private void cancelByMistake(EntityManager em, SmartId message) {
    out.println("A faulty job cancels the message's tasks with a bulk update");
    SmartSession.of(em).actor("nightly-job");
    em.createQuery("update Task set status = 'cancelled' where message.id = :message")
        .setParameter("message", message)
        .executeUpdate();
  }

  private void reassign(EntityManager em, SmartId id) {
    out.println("Bob gives the task to Carol");
    SmartSession.of(em).actor("bob");
    em.find(Task.class, id).setAssignee("carol");
  }

  private void undoTheJob(EntityManager em) {
    out.println("Ann undoes the job's last transaction, and Bob's edit stays");
    SmartSession smart = SmartSession.of(em);
    smart.actor("ann");
    History history = smart.history();
    VersionQuery byTheJob = VersionQuery.all().byActor("nightly-job");
    String lastRun = history.find(byTheJob, Paging.newest(1)).get(0).change();
    history.undo(VersionQuery.all().inChange(lastRun));
  }

  private void printTask(EntityManager em, SmartId id) {
    Task task = em.find(Task.class, id);
    out.println(
        "  the task:           " + task.getStatus() + ", assigned to " + task.getAssignee());
  }
}
