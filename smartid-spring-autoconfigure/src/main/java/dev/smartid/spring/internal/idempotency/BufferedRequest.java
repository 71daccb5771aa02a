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
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.springframework.util.unit.DataSize;
import org.springframework.web.multipart.MultipartRequest;
import org.springframework.web.util.WebUtils;

/**
 * A request whose body has been read, and can be read again. It cannot go asynchronous, or be
 * forwarded.
 */
final class BufferedRequest extends HttpServletRequestWrapper implements AutoCloseable {
  private final SpillBuffer body = new SpillBuffer();
  private final ServletInputStream stream;

  /** The container keeps the fields of a form, and uploads, under limits of its own. */
  BufferedRequest(HttpServletRequest request, DataSize limit) throws IOException {
    super(request);
    request.getParameterNames(); // it parses a form only while the stream is untouched
    try {
      if (WebUtils.getNativeRequest(request, MultipartRequest.class) == null) {
        readBody(request, limit.toBytes());
      }
      stream = new Input(body.readFrom(0));
    } catch (IOException | RuntimeException e) {
      body.close();
      throw e;
    }
  }

  private void readBody(HttpServletRequest request, long limit) throws IOException {
    if (request.getContentLengthLong() > limit) {
      throw tooLarge(limit);
    }
    InputStream source = request.getInputStream();
    byte[] chunk = new byte[8192];
    for (int count = source.read(chunk); count >= 0; count = source.read(chunk)) {
      if (body.size() + count > limit) {
        throw tooLarge(limit);
      }
      body.write(chunk, 0, count);
    }
  }

  private static IdempotencyKeyException tooLarge(long limit) {
    return new IdempotencyKeyException(
        413, "The body is over the limit of %d bytes.".formatted(limit));
  }

  SpillBuffer body() {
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

  /**
   * After a forward, the container closes the real response, before the transaction has committed.
   */
  @Override
  public RequestDispatcher getRequestDispatcher(String path) {
    throw new IllegalStateException(
        "An @Idempotent handler cannot forward, as to a JSP. Return a body, a template or a redirect.");
  }

  @Override
  public void close() {
    body.close();
  }

  static IllegalStateException notAsync() {
    return new IllegalStateException("An @Idempotent handler " + IdempotentHandlers.NOT_ASYNC);
  }

  private static final class Input extends ServletInputStream {
    private final InputStream bytes;

    Input(InputStream bytes) {
      this.bytes = bytes;
    }

    @Override
    public int read() throws IOException {
      return bytes.read();
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      return bytes.read(into, offset, length);
    }

    @Override
    public boolean isFinished() {
      try {
        return bytes.available() == 0;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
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
