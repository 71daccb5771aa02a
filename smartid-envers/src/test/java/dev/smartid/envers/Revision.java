package dev.smartid.envers;

import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import java.time.Instant;
import org.hibernate.envers.AuditReaderFactory;
import org.hibernate.envers.RevisionEntity;
import org.hibernate.envers.RevisionNumber;
import org.hibernate.envers.RevisionTimestamp;

/** A revision entity with a user, whose time the tests set. */
@Entity(name = "Revision")
@jakarta.persistence.Table(name = "revision")
@RevisionEntity
class Revision {
  @Id
  @GeneratedValue(strategy = GenerationType.IDENTITY)
  @RevisionNumber
  long id;

  @RevisionTimestamp long millis;
  String username;

  @Column(length = 3_000)
  String remark;

  /** Dates and signs the revision of the running transaction. */
  static Revision sign(EntityManager em, Instant time, String username) {
    Revision revision = AuditReaderFactory.get(em).getCurrentRevision(Revision.class, false);
    revision.millis = time.toEpochMilli();
    revision.username = username;
    return revision;
  }
}
