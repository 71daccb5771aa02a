package dev.smartid.spring.apps.filtered;

import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import org.hibernate.annotations.Filter;
import org.hibernate.annotations.FilterDef;
import org.hibernate.annotations.ParamDef;

@Entity
@SmartEntity
@FilterDef(
    name = "mine",
    parameters = @ParamDef(name = "user", type = String.class),
    applyToLoadByKey = true)
@Filter(name = "mine", condition = "author = :user")
public class Note {
  @Id Long id;
  public String author;

  public static Note of(long id, String author) {
    Note note = new Note();
    note.id = id;
    note.author = author;
    return note;
  }
}
