package notes;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import dev.smartid.hibernate.History;
import dev.smartid.hibernate.SmartSession;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Persistence;
import org.hibernate.Version;
import org.junit.jupiter.api.Test;

class NoteTest {
  @Test
  void aNoteIsEditedDeletedAndRestored() {
    assertEquals(System.getProperty("orm.version"), Version.getVersionString());
    try (EntityManagerFactory factory = Persistence.createEntityManagerFactory("notes");
        EntityManager em = factory.createEntityManager()) {
      Note note = new Note();
      note.text = "Draft";
      commit(em, () -> em.persist(note));
      commit(em, () -> em.createQuery("update Note set text = 'Final'").executeUpdate());
      commit(em, () -> em.remove(em.find(Note.class, note.id)));
      assertNull(em.find(Note.class, note.id));

      commit(em, () -> SmartSession.of(em).trash().restore(note.id));
      History history = SmartSession.of(em).history();
      assertEquals("Final", em.find(Note.class, note.id).text);
      assertEquals("Draft", history.at(Note.class, note.id, 1).orElseThrow().text);
      assertEquals(4, history.versions(note.id).size());
    }
  }

  private static void commit(EntityManager em, Runnable work) {
    em.getTransaction().begin();
    work.run();
    em.getTransaction().commit();
    em.clear();
  }
}
