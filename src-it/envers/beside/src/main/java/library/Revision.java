package library;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import org.hibernate.envers.RevisionEntity;
import org.hibernate.envers.RevisionListener;
import org.hibernate.envers.RevisionNumber;
import org.hibernate.envers.RevisionTimestamp;

@Entity
@RevisionEntity(Revision.Signer.class)
public class Revision {
  @Id
  @GeneratedValue(strategy = GenerationType.IDENTITY)
  @RevisionNumber
  long id;

  @RevisionTimestamp long millis;
  String username;

  public static class Signer implements RevisionListener {
    @Override
    public void newRevision(Object revision) {
      ((Revision) revision).username = "bob";
    }
  }
}
