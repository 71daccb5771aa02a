package dev.smartid.hibernate.randomized;

import dev.smartid.SmartId;
import dev.smartid.annotations.ComposedId;
import dev.smartid.annotations.GeneratedSmartId;
import dev.smartid.annotations.NotVersioned;
import dev.smartid.annotations.Retain;
import dev.smartid.annotations.SmartEntity;
import jakarta.persistence.CascadeType;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Embedded;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OrderColumn;
import jakarta.persistence.Version;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The entities that the random steps work on. Each table is named as its class. */
final class Entities {
  static final Map<String, Class<? extends Item>> BY_TYPE =
      Map.of(
          "project",
          Project.class,
          "task",
          Task.class,
          "stage",
          Stage.class,
          "person",
          Person.class,
          "label",
          Label.class,
          "note",
          Note.class);
  static final List<String> TYPES = BY_TYPE.keySet().stream().sorted().toList();

  private Entities() {}

  static Class<? extends Item> classOf(SmartId id) {
    return BY_TYPE.get(id.type());
  }

  static String nameOf(String type) {
    return BY_TYPE.get(type).getSimpleName();
  }

  @MappedSuperclass
  @SmartEntity
  abstract static class Item {
    int score;
    @NotVersioned int views;
  }

  @MappedSuperclass
  abstract static class Keyed extends Item {
    @Id @GeneratedSmartId SmartId id;
  }

  @Entity(name = "Project")
  @Retain(age = "PT12H", versions = 2, trashed = "PT12H")
  static class Project extends Keyed {
    @Version Integer lockNumber;
    @Embedded Site site;

    @ManyToOne(fetch = FetchType.LAZY)
    Person owner;

    @ManyToMany Set<Label> labels = new HashSet<>();
    @ElementCollection Set<String> keywords = new HashSet<>();

    @OneToMany(mappedBy = "project", cascade = CascadeType.ALL, orphanRemoval = true)
    List<Task> tasks = new ArrayList<>();

    @OneToMany(cascade = CascadeType.ALL, orphanRemoval = true)
    @OrderColumn(name = "place")
    List<Stage> stages = new ArrayList<>();
  }

  @Embeddable
  record Site(String city, String street) {}

  @Entity(name = "Task")
  @Retain(age = "PT36H", trashed = "PT12H")
  static class Task extends Keyed {
    @ManyToOne Project project;
  }

  @Entity(name = "Stage")
  @Retain(trashed = "PT12H")
  static class Stage extends Keyed {}

  @Entity(name = "Person")
  @Retain(versions = 1, trashed = "PT12H")
  static class Person extends Keyed {
    @Column(unique = true)
    String login;
  }

  @Entity(name = "Label")
  @Retain(versions = 3, trashed = "PT36H")
  static class Label extends Keyed {}

  @Entity(name = "Note")
  static class Note extends Item {
    @Id
    @ComposedId(parent = {"project", "task"})
    SmartId id;
  }
}
