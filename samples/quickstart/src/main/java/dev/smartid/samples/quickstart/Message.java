package dev.smartid.samples.quickstart;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

/** Has a random id, a history, and a place in the trash. */
@Entity
@SmartEntity
@Table(name = "quickstart_message")
public class Message {
  @Id @GeneratedSmartId private SmartId id;
  private String subject;

  protected Message() {}

  public Message(String subject) {
    this.subject = subject;
  }

  public SmartId getId() {
    return id;
  }

  public String getSubject() {
    return subject;
  }

  public void setSubject(String subject) {
    this.subject = subject;
  }
}
