package dev.smartid.spring.internal.web;

import dev.smartid.AlreadyExistsException;
import dev.smartid.HistoryUnavailableException;
import dev.smartid.IdempotencyConflictException;
import dev.smartid.InvalidInputException;
import dev.smartid.InvalidSmartIdException;
import dev.smartid.ReferencedException;
import dev.smartid.RestoreConflictException;
import dev.smartid.SmartId;
import dev.smartid.SmartIdException;
import dev.smartid.TrashedException;
import dev.smartid.UndoConflict;
import dev.smartid.UndoConflictException;
import dev.smartid.UnknownIdException;
import dev.smartid.spring.IdempotencyKeyException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/**
 * What a client is told of one of the library's exceptions. Their messages are for developers, and
 * may hold DDL or another row's values, so most get other words.
 *
 * @param members further members of the JSON object
 */
record Problem(HttpStatus status, String detail, Map<String, Object> members) {
  private static final int MAX_CONFLICTS = 100;

  /** Null for a fault of the server. */
  static @Nullable Problem of(SmartIdException exception) {
    if (exception instanceof InvalidSmartIdException
        || exception instanceof InvalidInputException) {
      return new Problem(HttpStatus.BAD_REQUEST, String.valueOf(exception.getMessage()), Map.of());
    }
    if (exception instanceof IdempotencyKeyException e) {
      return new Problem(
          HttpStatus.valueOf(e.status().value()), String.valueOf(e.getMessage()), Map.of());
    }
    if (exception instanceof UnknownIdException e) {
      return about(e.id(), HttpStatus.NOT_FOUND, "%s does not exist.");
    }
    if (exception instanceof HistoryUnavailableException e) {
      String detail = "The history of %s does not cover that time or version.";
      SmartId id = e.id();
      return id == null
          ? new Problem(
              HttpStatus.NOT_FOUND, detail.formatted(e.type()), Map.of("entityType", e.type()))
          : about(id, HttpStatus.NOT_FOUND, detail);
    }
    if (exception instanceof TrashedException e) {
      return about(e.id(), HttpStatus.CONFLICT, "%s is in the trash.");
    }
    if (exception instanceof AlreadyExistsException e) {
      return about(e.id(), HttpStatus.CONFLICT, "%s already exists.");
    }
    if (exception instanceof ReferencedException e) {
      return about(e.id(), HttpStatus.CONFLICT, "%s cannot be deleted while others refer to it.");
    }
    if (exception instanceof RestoreConflictException e) {
      return new Problem(
          HttpStatus.CONFLICT,
          "%s cannot be restored or reverted, as %s is in the way.".formatted(e.id(), e.blocker()),
          Map.of("id", e.id().toString(), "blocker", e.blocker().toString()));
    }
    if (exception instanceof UndoConflictException e) {
      return new Problem(
          HttpStatus.CONFLICT,
          "The change cannot be undone, as later changes or other entities are in the way.",
          Map.of(
              "conflicts",
              e.conflicts().stream().limit(MAX_CONFLICTS).map(Problem::members).toList()));
    }
    if (exception instanceof IdempotencyConflictException e) {
      return new Problem(
          HttpStatus.valueOf(422),
          "%s was created with the same key, but another value of %s."
              .formatted(e.id(), String.join(", ", e.fields())),
          Map.of("id", e.id().toString(), "fields", e.fields()));
    }
    return null;
  }

  /** Leaves out the values and the later actor, which the client may have no right to see. */
  private static Map<String, Object> members(UndoConflict conflict) {
    Map<String, Object> members = new LinkedHashMap<>();
    members.put("id", conflict.id().toString());
    members.put("kind", conflict.kind().name());
    Optional.ofNullable(conflict.path()).ifPresent(path -> members.put("path", path));
    Optional.ofNullable(conflict.blocker()).ifPresent(id -> members.put("blocker", id.toString()));
    members.put("overwritable", conflict.overwritable());
    return members;
  }

  private static Problem about(SmartId id, HttpStatus status, String detail) {
    return new Problem(status, detail.replace("%s", id.toString()), Map.of("id", id.toString()));
  }

  /** The object of RFC 9457. */
  Map<String, Object> document(String instance) {
    Map<String, Object> document = new LinkedHashMap<>();
    document.put("type", "about:blank");
    document.put("title", status.getReasonPhrase());
    document.put("status", status.value());
    document.put("detail", detail);
    document.put("instance", instance);
    document.putAll(new TreeMap<>(members));
    return document;
  }
}
