package app;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.hibernate.SmartSession;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceConfiguration;

public class Main {
  @Entity(name = "Memo")
  @SmartEntity
  public static class Memo {
    @Id @GeneratedSmartId SmartId id;
    String text = "Draft";
  }

  public static void main(String[] arguments) {
    try (EntityManagerFactory factory =
        new PersistenceConfiguration("memos")
            .managedClass(Memo.class)
            .property("jakarta.persistence.jdbc.url", "jdbc:h2:mem:memos")
            .property("hibernate.hbm2ddl.auto", "create-only")
            .property("smartid.tags.enabled", "true")
            .createEntityManagerFactory()) {
      Memo memo = new Memo();
      factory.runInTransaction(em -> em.persist(memo));
      factory.runInTransaction(em -> SmartSession.of(em).tags().add(memo.id, "urgent"));
      factory.runInTransaction(
          em -> em.createQuery("update Memo set text = 'Final'").executeUpdate());
      factory.runInTransaction(em -> em.remove(em.find(Memo.class, memo.id)));
      factory.runInTransaction(
          em ->
              System.out.println(
                  "The first text is "
                      + SmartSession.of(em)
                          .history()
                          .at(Memo.class, memo.id, 1)
                          .orElseThrow()
                          .text));
    }
  }
}
