package dev.smartid.hibernate;

import dev.smartid.SmartId;
import java.util.AbstractList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * An entity's tag links as one collection. {@link SmartSession#find(SmartId)} returns it for an id
 * such as {@code entityTags@contact@7}, as long as that entity is live. It has no row or history of
 * its own, and changes only through its {@code set} methods.
 */
public final class EntityTags extends AbstractList<TagLink> {
  /** The type of its ids. */
  public static final String TYPE = "entityTags";

  private final Tags tags;
  private final SmartId entity;
  private List<TagLink> links;

  /**
   * Creates the list from the entity's current links. It is for code that integrates the library
   * with a framework; an application gets its instances from {@link SmartSession#find(SmartId)}.
   */
  public EntityTags(Tags tags, SmartId entity, List<TagLink> links) {
    this.tags = tags;
    this.entity = entity;
    this.links = List.copyOf(links);
  }

  /** Returns its own id. */
  public SmartId id() {
    return entity.child(TYPE);
  }

  /** Returns the id of the tagged entity. */
  public SmartId entity() {
    return entity;
  }

  /**
   * Sets the entity's tags as {@link Tags#set(SmartId, Collection)} does, and updates this list.
   */
  public void set(Collection<String> names) {
    links = tags.set(entity, names);
  }

  /** Sets the entity's tags as {@link Tags#set(SmartId, Map)} does, and updates this list. */
  public void set(Map<String, ? extends Map<String, ?>> dataByName) {
    links = tags.set(entity, dataByName);
  }

  @Override
  public TagLink get(int index) {
    return links.get(index);
  }

  @Override
  public int size() {
    return links.size();
  }
}
