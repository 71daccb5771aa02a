package dev.smartid.samples.crm.messages;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A note, a call or a letter. Nothing in it tells whether it has an {@link Email} side. */
@Entity
@SmartEntity
public class Message {
  @Id @GeneratedSmartId private SmartId id;

  @Column(nullable = false)
  private String subject;

  @Column(nullable = false, length = 4000)
  private String body;

  /** One column that can point at an entity of any type. */
  private @Nullable SmartId about;

  @Column(nullable = false)
  private Instant sentAt;

  protected Message() {}

  /** Sets the content. The time of the first call stays. */
  public void write(String subject, String body, @Nullable SmartId about, Instant now) {
    this.subject = subject;
    this.body = body;
    this.about = about;
    this.sentAt = Objects.requireNonNullElse(sentAt, now);
  }

  public SmartId id() {
    return id;
  }

  public String body() {
    return body;
  }

  public @Nullable SmartId about() {
    return about;
  }

  public Instant sentAt() {
    return sentAt;
  }

  @Override
  public String toString() {
    return subject;
  }
}
