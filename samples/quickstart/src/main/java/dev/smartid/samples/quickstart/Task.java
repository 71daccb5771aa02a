package dev.smartid.samples.quickstart;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.Table;

/** Refers to a message by an ordinary foreign key. */
@Entity
@SmartEntity
@Table(name = "quickstart_task")
public class Task {
  @Id @GeneratedSmartId private SmartId id;

  @ManyToOne(optional = false)
  private Message message;

  private String status = "open";
  private String assignee = "ann";

  protected Task() {}

  public Task(Message message) {
    this.message = message;
  }

  public SmartId getId() {
    return id;
  }

  public Message getMessage() {
    return message;
  }

  public String getStatus() {
    return status;
  }

  public String getAssignee() {
    return assignee;
  }

  public void setAssignee(String assignee) {
    this.assignee = assignee;
  }
}
