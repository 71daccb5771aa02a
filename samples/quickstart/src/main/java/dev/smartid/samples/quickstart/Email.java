package dev.smartid.samples.quickstart;

import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

/** The e-mail side of a message. Its id holds the relation, so neither class has a field for it. */
@Entity
@SmartEntity
@Table(name = "quickstart_email")
public class Email {
  @Id
  @ComposedId(parent = "message")
  private SmartId id;

  private String recipient;

  protected Email() {}

  public Email(String recipient) {
    this.recipient = recipient;
  }

  public SmartId getId() {
    return id;
  }

  public String getRecipient() {
    return recipient;
  }
}
