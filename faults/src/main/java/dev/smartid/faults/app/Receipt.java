package dev.smartid.faults.app;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.io.UncheckedIOException;
import java.util.List;

/**
 * A plain row that every transaction inserts. It tells, without the library, whether a commit in
 * doubt took place.
 */
@Entity
public class Receipt {
  private static final ObjectMapper JSON = new ObjectMapper();

  @Id private String attempt = "";

  @Column(length = 8000)
  private String effects = "[]";

  protected Receipt() {}

  Receipt(String attempt, List<Effect> effects) {
    this.attempt = attempt;
    this.effects = JSON.valueToTree(effects).toString();
  }

  public String attempt() {
    return attempt;
  }

  public List<Effect> effects() {
    try {
      return List.of(JSON.readValue(effects, Effect[].class));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
