package dev.smartid.spring.internal.idempotency;

import dev.smartid.hibernate.internal.bridge.SpringBridge;
import dev.smartid.spring.IdempotencyKeyException;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/**
 * A handler's response, as a repeated request gets it.
 *
 * @param body null if it was too large to store
 * @param authorities a hash of each authority that the caller had
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
record StoredResponse(
    int status,
    Map<String, List<String>> headers,
    byte @Nullable [] body,
    List<String> authorities) {
  /** The authorities are stored among the headers under this name, and are never sent. */
  private static final String AUTHORITIES = "SmartId-Authorities";

  static StoredResponse of(SpringBridge.Response row) {
    Map<String, List<String>> headers = new LinkedHashMap<>(row.headers());
    List<String> authorities = Objects.requireNonNullElse(headers.remove(AUTHORITIES), List.of());
    return new StoredResponse(row.status(), headers, row.body(), authorities);
  }

  SpringBridge.Response toRow() {
    Map<String, List<String>> stored = new LinkedHashMap<>(headers);
    if (!authorities.isEmpty()) {
      stored.put(AUTHORITIES, authorities);
    }
    return new SpringBridge.Response(status, stored, body);
  }

  /** Whether the status asks the client to try again, which must then reach the handler. */
  boolean asksForRetry() {
    return status >= 500 || status == 408 || status == 425 || status == 429;
  }

  void replay(HttpServletResponse response) throws IOException {
    response.setHeader("Idempotent-Replayed", "true");
    if (body == null) {
      headers.entrySet().stream()
          .filter(header -> header.getKey().equalsIgnoreCase(HttpHeaders.LOCATION))
          .forEach(header -> response.setHeader(HttpHeaders.LOCATION, header.getValue().get(0)));
      throw new IdempotencyKeyException(
          410,
          "The request with this Idempotency-Key ended with status %d, but its response was too large to keep."
              .formatted(status));
    }
    response.setStatus(status);
    setHeaders(headers, response);
    response.setContentLength(body.length);
    // An empty write would commit the response before Spring Security has added its headers.
    if (body.length > 0) {
      response.getOutputStream().write(body);
    }
    response.flushBuffer();
  }

  static void setHeaders(Map<String, List<String>> headers, HttpServletResponse response) {
    headers.forEach(
        (name, values) -> {
          response.setHeader(name, values.get(0));
          values.subList(1, values.size()).forEach(value -> response.addHeader(name, value));
        });
  }
}
