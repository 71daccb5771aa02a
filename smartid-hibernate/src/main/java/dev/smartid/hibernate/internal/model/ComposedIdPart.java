package dev.smartid.hibernate.internal.model;

import dev.smartid.SmartId;

/**
 * One of the entities that a composed id is made of. A child has only a parent, and a link also has
 * a target.
 */
public enum ComposedIdPart {
  PARENT("parent", "via", "smartid_source"),
  TARGET("target", "targetVia", "smartid_target");

  private final String word;
  private final String viaElement;
  private final String column;

  ComposedIdPart(String word, String viaElement, String column) {
    this.word = word;
    this.viaElement = viaElement;
    this.column = column;
  }

  public ComposedIdPart other() {
    return this == PARENT ? TARGET : PARENT;
  }

  /** The element of {@code @ComposedId} that names its fields. */
  public String viaElement() {
    return viaElement;
  }

  /** The column of a link's table in which the database repeats this part of the id. */
  public String column() {
    return column;
  }

  /** What {@link #column} holds for an entity. A link escapes its target once more. */
  public String columnValue(SmartId entity) {
    String text = entity.toString();
    int rest = text.indexOf('@') + 1;
    return this == PARENT
        ? text
        : text.substring(0, rest) + text.substring(rest).replace("~", "~7E").replace("@", "~40");
  }

  @Override
  public String toString() {
    return word;
  }
}
