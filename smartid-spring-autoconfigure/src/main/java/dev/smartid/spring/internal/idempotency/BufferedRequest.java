package dev.smartid.spring.internal.idempotency;

import dev.smartid.spring.IdempotencyKeyException;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ReadListener;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Objects;
import org.springframework.util.unit.DataSize;
import org.springframework.web.multipart.MultipartRequest;
import org.springframework.web.util.WebUtils;

/**
 * A request whose body has been read, and can be read again. It cannot go asynchronous, or be
 * forwarded.
 */
final class BufferedRequest extends HttpServletRequestWrapper {
  private final byte[] body;
  private final ServletInputStream stream;

  /** The container keeps the fields of a form, and uploads, under limits of its own. */
  BufferedRequest(HttpServletRequest request, DataSize limit) throws IOException {
    super(request);
    request.getParameterNames(); // it parses a form only while the stream is untouched
    body =
        WebUtils.getNativeRequest(request, MultipartRequest.class) == null
            ? read(request, limit)
            : new byte[0];
    stream = new Input(new ByteArrayInputStream(body));
  }

  private static byte[] read(HttpServletRequest request, DataSize limit) throws IOException {
    if (request.getContentLengthLong() <= limit.toBytes()) {
      byte[] body = request.getInputStream().readNBytes((int) limit.toBytes() + 1);
      if (body.length <= limit.toBytes()) {
        return body;
      }
    }
    throw new IdempotencyKeyException(
        413, "The body is over the limit of %d bytes.".formatted(limit.toBytes()));
  }

  byte[] body() {
    return body;
  }

  @Override
  public ServletInputStream getInputStream() {
    return stream;
  }

  @Override
  public BufferedReader getReader() throws IOException {
    String encoding =
        Objects.requireNonNullElse(getCharacterEncoding(), WebUtils.DEFAULT_CHARACTER_ENCODING);
    return new BufferedReader(new InputStreamReader(stream, encoding));
  }

  @Override
  public AsyncContext startAsync() {
    throw notAsync();
  }

  @Override
  public AsyncContext startAsync(ServletRequest request, ServletResponse response) {
    throw notAsync();
  }

  /** After a forward, the container closes the real response, and with it the client's answer. */
  @Override
  public RequestDispatcher getRequestDispatcher(String path) {
    throw new IllegalStateException(
        "An @Idempotent handler cannot forward, as to a JSP. Return a body, a template or a redirect.");
  }

  static IllegalStateException notAsync() {
    return new IllegalStateException("An @Idempotent handler " + IdempotentHandlers.NOT_ASYNC);
  }

  private static final class Input extends ServletInputStream {
    private final ByteArrayInputStream bytes;

    Input(ByteArrayInputStream bytes) {
      this.bytes = bytes;
    }

    @Override
    public int read() {
      return bytes.read();
    }

    @Override
    public int read(byte[] into, int offset, int length) {
      return bytes.read(into, offset, length);
    }

    @Override
    public boolean isFinished() {
      return bytes.available() == 0;
    }

    @Override
    public boolean isReady() {
      return true;
    }

    @Override
    public void setReadListener(ReadListener listener) {
      throw notAsync();
    }
  }
}
