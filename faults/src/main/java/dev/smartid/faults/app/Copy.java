package dev.smartid.faults.app;

import dev.smartid.SmartId;
import dev.smartid.hibernate.EntityVersion;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;

/**
 * What the change feed has told of one entity. It is a plain entity, which only the {@link Copier}
 * writes.
 */
@Entity(name = "FeedCopy")
@SuppressWarnings("NullAway.Init") // the first version sets the state
public class Copy {
  @Id
  @Column(length = SmartId.MAX_LENGTH)
  String id;

  long lastNumber;

  /** How many versions have not been the successor of the one before. */
  long outOfTurn;

  boolean live;

  @Column(length = 1_000_000)
  String state;

  void apply(EntityVersion version) {
    id = version.id().toString();
    outOfTurn += version.number() == lastNumber + 1 ? 0 : 1;
    lastNumber = version.number();
    live = version.status() == EntityVersion.Status.LIVE;
    state = version.json();
  }
}
