package dev.smartid.compatibility;

import dev.smartid.SmartId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.SmartEntity;
import dev.smartid.testing.Database;
import dev.smartid.testing.Scratch;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.List;
import java.util.Map;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.type.SqlTypes;

/**
 * An application of its own, as Hibernate 6.6 maps JSON embeddables and arrays the way later
 * versions do only on PostgreSQL.
 */
final class JsonColumns extends Application {
  static final String NAME = "json";

  @Embeddable
  static class Preferences {
    String theme = "dark";
    Integer fontSize;
  }

  @Entity(name = "Screen")
  @SmartEntity
  static class Screen extends Labelled {
    @Id @GeneratedSmartId SmartId id;

    @Embedded
    @JdbcTypeCode(SqlTypes.JSON)
    Preferences preferences = new Preferences();

    List<String> words = List.of("b", "a");
    int[] numbers = {2, 1};
  }

  JsonColumns(Scratch scratch, String schemaAction) {
    super(scratch, schemaAction, List.of(Screen.class), Map.of());
  }

  @Override
  String name() {
    return NAME;
  }

  @Override
  void fill(Database database) {
    Screen edited = new Screen();
    Screen trashed = new Screen();
    save(edited, trashed);
    edit(
        Screen.class,
        edited.id,
        screen -> {
          screen.preferences.fontSize = 12;
          screen.words = null;
          screen.numbers = new int[0];
        });
    remove(Screen.class, trashed.id);
  }

  @Override
  List<String> answers() {
    Answers answers = new Answers(this);
    answers.aboutEverything();
    return answers.lines();
  }
}
