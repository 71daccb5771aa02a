package dev.smartid.hibernate;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import dev.smartid.SmartId;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The state of one entity after one transaction. It is immutable, and Jackson 2 and 3 read and
 * write it as an object with a member for each accessor.
 *
 * <p>Two versions are equal if the values that the constructor takes are.
 */
@JsonPropertyOrder({
  "id", "number", "change", "at", "actor", "reason", "status", "kind", "json", "action", "cursor"
})
public final class EntityVersion {
  private final SmartId id;
  private final long number;
  private final String change;
  private final Instant at;
  private final @Nullable String actor;
  private final @Nullable String reason;
  private final Status status;
  private final Kind kind;
  private final String json;
  private final Action action;
  private final String cursor;

  /** Whether an entity is live, in the trash or gone. */
  public enum Status {
    /** The entity exists, and is not in the trash. */
    LIVE,
    /** The entity is in the trash. */
    TRASHED,
    /** The row was deleted, as under {@code Keep.HISTORY}. The version holds its last state. */
    DELETED
  }

  /** What caused a version. {@link Action} tells more. */
  public enum Kind {
    /** The transaction inserted the row. */
    CREATED,
    /**
     * The row had no history, or had been changed without the library, and this is the state in
     * which it was found. The state is older than the version's time, and has no actor or reason.
     */
    BASELINE,
    /** The transaction changed, trashed, restored, replaced or deleted the entity. */
    CHANGED
  }

  /** What happened to the entity. With any of these, its fields may have changed too. */
  public enum Action {
    /** It was found in a state that the library had not written: see {@link Kind#BASELINE}. */
    FOUND,
    /** Its row was inserted. */
    CREATED,
    /** Its fields were changed. */
    EDITED,
    /** It went to the trash. */
    TRASHED,
    /** It came back from the trash. */
    RESTORED,
    /** A new entity took the id of a trashed one. */
    REPLACED,
    /** It was given an earlier state. */
    REVERTED,
    /** Its row was deleted, as under {@code Keep.HISTORY}. */
    DELETED
  }

  /**
   * Creates a version, as for the test of a {@link DocumentUpgrade}. Its action follows from the
   * kind and the status, and its cursor is the change id.
   */
  public EntityVersion(
      SmartId id,
      long number,
      String change,
      Instant at,
      @Nullable String actor,
      @Nullable String reason,
      Status status,
      Kind kind,
      String json) {
    this(id, number, change, at, actor, reason, status, kind, json, null, null);
  }

  @JsonCreator
  private EntityVersion(
      @JsonProperty("id") SmartId id,
      @JsonProperty("number") long number,
      @JsonProperty("change") String change,
      @JsonProperty("at") Instant at,
      @JsonProperty("actor") @Nullable String actor,
      @JsonProperty("reason") @Nullable String reason,
      @JsonProperty("status") Status status,
      @JsonProperty("kind") Kind kind,
      @JsonProperty("json") String json,
      @JsonProperty("action") @Nullable Action action,
      @JsonProperty("cursor") @Nullable String cursor) {
    this.id = id;
    this.number = number;
    this.change = change;
    this.at = at;
    this.actor = actor;
    this.reason = reason;
    this.status = status;
    this.kind = kind;
    this.json = json;
    this.action = action == null ? usualAction(kind, status) : action;
    this.cursor = cursor == null ? change : cursor;
  }

  /** Returns the entity's id. */
  @JsonProperty
  public SmartId id() {
    return id;
  }

  /**
   * Returns its number, which counts from 1 for each entity, without gaps, and decides the order.
   */
  @JsonProperty
  public long number() {
    return number;
  }

  /** Returns the id of the transaction. All its versions share this value, and their time. */
  @JsonProperty
  public String change() {
    return change;
  }

  /** Returns the time of the transaction, to the microsecond. */
  @JsonProperty
  public Instant at() {
    return at;
  }

  /**
   * Returns who made the change, if {@link SmartSession#actor} or an {@link ActorSource} said so.
   */
  @JsonProperty
  public @Nullable String actor() {
    return actor;
  }

  /** Returns why it was made, if {@link SmartSession#reason} said so. */
  @JsonProperty
  public @Nullable String reason() {
    return reason;
  }

  /** Returns whether the entity was live, trashed or deleted afterwards. */
  @JsonProperty
  public Status status() {
    return status;
  }

  /** Returns what caused the version. */
  @JsonProperty
  public Kind kind() {
    return kind;
  }

  /** Returns the state, as a JSON object with one member for each versioned field. */
  @JsonProperty
  public String json() {
    return json;
  }

  /** Returns what happened to the entity. */
  @JsonProperty
  public Action action() {
    return action;
  }

  /**
   * Returns its place among the versions of all entities, for {@link VersionQuery#after} and {@link
   * VersionQuery#before}. The text is safe in a URL, sorts as {@link History#find} sorts versions,
   * and still works once the version has been removed.
   */
  @JsonProperty
  public String cursor() {
    return cursor;
  }

  /** Returns the same version, with another state. */
  public EntityVersion withJson(String json) {
    return new EntityVersion(
        id, number, change, at, actor, reason, status, kind, json, action, cursor);
  }

  /** Returns the same version, with another action. */
  public EntityVersion withAction(Action action) {
    return new EntityVersion(
        id, number, change, at, actor, reason, status, kind, json, action, cursor);
  }

  /** Returns the same version, with another cursor. */
  public EntityVersion withCursor(String cursor) {
    return new EntityVersion(
        id, number, change, at, actor, reason, status, kind, json, action, cursor);
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof EntityVersion version && compared().equals(version.compared());
  }

  @Override
  public final int hashCode() {
    return compared().hashCode();
  }

  @Override
  public final String toString() {
    return "EntityVersion[id=%s, number=%s, change=%s, at=%s, actor=%s, reason=%s, status=%s, kind=%s, json=%s, action=%s]"
        .formatted(id, number, change, at, actor, reason, status, kind, json, action);
  }

  private List<@Nullable Object> compared() {
    return Arrays.<@Nullable Object>asList(
        id, number, change, at, actor, reason, status, kind, json);
  }

  private static Action usualAction(Kind kind, Status status) {
    if (kind == Kind.CREATED || kind == Kind.BASELINE) {
      return kind == Kind.CREATED ? Action.CREATED : Action.FOUND;
    }
    if (status == Status.TRASHED || status == Status.DELETED) {
      return status == Status.TRASHED ? Action.TRASHED : Action.DELETED;
    }
    return Action.EDITED;
  }
}
