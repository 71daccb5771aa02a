package dev.smartid.hibernate.randomized;

import static java.util.stream.Collectors.joining;

import dev.smartid.SmartId;
import dev.smartid.hibernate.randomized.Entities.Site;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What the model knows of one entity. A field that its type lacks stays empty. */
final class Row {
  /** One delete. It equals no other, even of the same root. */
  record Deletion(int number, SmartId root) {}

  final SmartId id;

  /** Null while the entity is live. */
  Deletion deletion;

  /** The entity whose removal takes this one along. */
  SmartId holder;

  int score;
  int views;
  String login;
  Site site;
  SmartId owner;
  final Set<String> keywords = new TreeSet<>();

  /** Trashed ones too, as their links stay. */
  final Set<SmartId> labels = new TreeSet<>();

  /** Trashed ones too, each in the place that it had. */
  final List<SmartId> stages = new ArrayList<>();

  Row(SmartId id) {
    this.id = id;
  }

  Row copy() {
    Row copy = new Row(id);
    copy.deletion = deletion;
    copy.holder = holder;
    copy.takeValuesOf(this);
    copy.views = views;
    copy.labels.addAll(labels);
    copy.stages.addAll(stages);
    return copy;
  }

  /** Takes everything versioned, except the collections of entities. */
  void takeValuesOf(Row other) {
    score = other.score;
    login = other.login;
    site = other.site;
    owner = other.owner;
    keywords.clear();
    keywords.addAll(other.keywords);
  }

  boolean isLive() {
    return deletion == null;
  }

  boolean is(String type) {
    return id.type().equals(type);
  }

  /** What its document refers to. */
  List<SmartId> references() {
    return Stream.of(
            Stream.ofNullable(owner),
            labels.stream(),
            stages.stream(),
            Stream.ofNullable(is("task") ? holder : null))
        .flatMap(ids -> ids)
        .toList();
  }

  /** Whether its row refers to an entity, as a note's does by its id. */
  boolean refersTo(SmartId target) {
    return references().contains(target) || (is("note") && holder.equals(target));
  }

  /** The stored document, without the lock number. */
  String json() {
    return switch (id.type()) {
      case "project" ->
          "{\"keywords\":%s,\"labels\":%s,\"owner\":%s,\"score\":%d,\"site\":%s,\"stages\":%s}"
              .formatted(
                  array(keywords),
                  array(labels),
                  text(owner),
                  score,
                  site == null
                      ? null
                      : "{\"city\":%s,\"street\":%s}"
                          .formatted(text(site.city()), text(site.street())),
                  array(stages));
      case "task" -> "{\"project\":%s,\"score\":%d}".formatted(text(holder), score);
      case "person" -> "{\"login\":%s,\"score\":%d}".formatted(text(login), score);
      default -> "{\"score\":%d}".formatted(score);
    };
  }

  private static String array(Collection<?> values) {
    return values.stream().map(Row::text).collect(joining(",", "[", "]"));
  }

  private static String text(Object value) {
    return value == null ? "null" : "\"" + value + "\"";
  }
}
