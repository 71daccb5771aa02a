package dev.smartid.spring.internal.idempotency;

import dev.smartid.spring.IdempotencyKeyException;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/**
 * A handler's response.
 *
 * @param body null if it was too large to store
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
record Answer(int status, Map<String, List<String>> headers, byte @Nullable [] body) {
  /** Whether the status asks the client to try again, which must then reach the handler. */
  boolean invitesRetry() {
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
    response.getOutputStream().write(body);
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
