package dev.smartid.spring;

import dev.smartid.SmartIdException;
import java.io.Serial;
import org.springframework.http.HttpStatusCode;

/**
 * A request to an {@link Idempotent} handler was refused, and the handler did not run. Unless the
 * application handles it, the client gets its status and message as problem details.
 */
public final class IdempotencyKeyException extends SmartIdException {
  @Serial private static final long serialVersionUID = 1L;

  private final int status;

  /** Takes a message for the client. */
  public IdempotencyKeyException(int status, String message) {
    super(message);
    this.status = status;
  }

  /**
   * Returns 400 for a missing or malformed key, 403 if the caller has lost an authority since the
   * first request, 409 while the first request runs, 410 if its response was too large to store,
   * 413 for too large a request, or 422 if the key was used for another request.
   */
  public HttpStatusCode status() {
    return HttpStatusCode.valueOf(status);
  }
}
