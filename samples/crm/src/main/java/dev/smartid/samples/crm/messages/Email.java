package dev.smartid.samples.crm.messages;

import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;

/** The e-mail side of a message, such as {@code email@message@welcome}. It is trashed with it. */
@Entity
@SmartEntity
public class Email {
  @Id
  @ComposedId(parent = "message")
  private SmartId id;

  @Column(nullable = false)
  private String recipient;

  protected Email() {}

  public Email(String recipient) {
    this.recipient = recipient;
  }

  public SmartId id() {
    return id;
  }

  public SmartId message() {
    return id.parent().orElseThrow();
  }

  public String recipient() {
    return recipient;
  }

  void sendTo(String recipient) {
    this.recipient = recipient;
  }

  @Override
  public String toString() {
    return "E-mail to " + recipient;
  }
}
